"""Runs one worker process of searchd, which serves the application through waitress.

waitress reads each request whole before it is answered, so a slow client holds only a socket.
"""

import ctypes
import gc
import logging
import resource
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from threading import current_thread, main_thread
from typing import Any
from urllib.parse import quote_from_bytes
from wsgiref.types import StartResponse, WSGIEnvironment

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import ThreadedTaskDispatcher

from searchkit.config.searchd import read_search_config
from searchkit.config.storage import read_storage
from searchkit.errors import ConfigError
from searchkit.layout import IndexFolder, all_indexes
from searchkit.programs import LARGEST_PAGES, PAGES
from searchkit.visitors.indexnow import LARGEST_POST
from searchkit.web.access import UNIX_PEER
from searchkit.web.application import Application, View
from searchkit.web.exchange import LONGEST_QUERY_STRING
from searchkit.web.visit import OUTCOME

# Threads help only while searches wait for a cluster. Otherwise they just multiply the memory.
CLUSTER_THREADS = 4
BACKLOG = 1_024
MOST_CONNECTIONS = 2_000
IDLE_SECONDS = 20
# A body up to this size is read, so that its refusal can name the limit in the visitor's format.
READABLE_BODY = 256 << 10
_M_MMAP_THRESHOLD = -3
_ASCII = bytes(range(128))


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        """Escape the raw UTF-8 that curl and the like put in an address. waitress refuses it."""
        line, line_end, headers = header_plus.partition(b"\r\n")
        line = line if line.isascii() else quote_from_bytes(line, _ASCII).encode()
        super().parse_header(line + line_end + headers)


class _Channel(HTTPChannel):
    parser_class = _Parser

    def received(self, data: bytes) -> bool:
        is_open = super().received(data)
        self.server.dispatcher.answer_waiting()  # type: ignore[attr-defined]
        return is_open


class _Dispatcher:
    """Answers a request in the thread that read it. Waking another takes a third of a search."""

    def __init__(self, threads: ThreadedTaskDispatcher, has_cluster: bool, takes_pages: bool):
        self.threads, self.has_cluster = threads, has_cluster
        self.writes = ThreadedTaskDispatcher()
        self.writes.set_thread_count(int(takes_pages))
        self._waiting: Any = None  # a channel
        self._is_stopping = False

    def add_task(self, channel: Any) -> None:
        """A write may wait long for a crawl, and no search must wait behind it."""
        if self.writes.threads and getattr(channel.requests[0], "path", "") == f"/{PAGES}":
            self.writes.add_task(channel)
        elif self.has_cluster or current_thread() is not main_thread():
            self.threads.add_task(channel)
        else:
            self._waiting = channel  # it cannot be served until `received` has let go of its lock

    def answer_waiting(self) -> None:
        try:
            # The answers to requests that came together may have to wait for this thread to send.
            if self._waiting and len(self._waiting.requests) > 1:
                self.threads.add_task(self._waiting)
            elif self._waiting:
                self._waiting.service()
        finally:
            self._waiting = None
        if self._is_stopping:
            sys.exit()

    def stop(self, *_: object) -> None:
        """Exit, but finish the request in hand first. waitress waits for those of the threads."""
        self._is_stopping = True
        if not self._waiting:
            sys.exit()


def serve(
    folder: IndexFolder,
    listener: socket.socket,
    console: View,
    takes_pages: bool,
    count: Callable[[str, float], None],
) -> None:
    """Answer requests until SIGTERM, and then finish those in hand."""
    application = Application(console, folder)

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if listener.family == socket.AF_UNIX:
            environ["REMOTE_ADDR"] = UNIX_PEER
        began = time.perf_counter()
        body = application(environ, start_response)
        if outcome := environ.get(OUTCOME):
            count(outcome, time.perf_counter() - began)
        return body

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of any busy moment
    has_cluster = uses_cluster(folder)
    server: Any = create_server(
        answer,
        sockets=[listener],
        threads=CLUSTER_THREADS if has_cluster else 1,
        backlog=BACKLOG,
        connection_limit=_connection_limit(),
        asyncore_use_poll=True,  # `select` fails past 1,024 descriptors
        channel_timeout=IDLE_SECONDS,
        cleanup_interval=IDLE_SECONDS // 4,
        max_request_header_size=2 * LONGEST_QUERY_STRING,
        max_request_body_size=max(_largest_body(folder), LARGEST_PAGES if takes_pages else 0) + 1,
        clear_untrusted_proxy_headers=False,  # searchd.cnf says which proxies to believe
        log_socket_errors=False,
        ident="searchd",
    )
    server.dispatcher = dispatcher = _Dispatcher(server.task_dispatcher, has_cluster, takes_pages)
    server.channel_class, server.add_task = _Channel, dispatcher.add_task
    server.pull_trigger = partial(_wake_from_other_threads, server.pull_trigger)
    server.maintenance = partial(_close_idle, server.maintenance, server.active_channels)
    signal.signal(signal.SIGTERM, dispatcher.stop)
    _return_large_blocks()
    gc.freeze()
    server.run()


def _wake_from_other_threads(wake: Callable[[], None]) -> None:
    """The thread that polls need not wake itself."""
    if current_thread() is not main_thread():
        wake()


def _close_idle(sweep: Callable[[float], None], channels: dict[int, Any], now: float) -> None:
    """A connection is not idle if its request came while another was being answered."""
    for channel in channels.values():
        with suppress(OSError):  # nothing has come
            is_due = channel.last_activity < now - IDLE_SECONDS
            if is_due and channel.readable() and channel.socket.recv(1, socket.MSG_PEEK):
                channel.last_activity = now
    sweep(now)


def _return_large_blocks() -> None:
    """Make malloc give large blocks back to the system when they are freed.

    Left to itself, glibc keeps the memory that a long page's text took, in scattered pieces.
    """
    with suppress(AttributeError):  # another C library
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 1 << 20)


def uses_cluster(folder: IndexFolder) -> bool:
    """Return True if any index in the data folder is kept in OpenSearch."""
    for named in all_indexes(folder.data):
        with suppress(ConfigError):  # which a search of that index will report
            if read_storage(named).nodes:
                return True
    return False


def _connection_limit() -> int:
    """Raise the limit on open files, and return half of it: the rest is for the index's files."""
    wanted = 2 * MOST_CONNECTIONS
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        wanted = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return wanted // 2


def _largest_body(folder: IndexFolder) -> int:
    largest = READABLE_BODY
    for named in all_indexes(folder.data):
        with suppress(ConfigError):
            config = read_search_config(named)
            largest = max(
                largest, config.max_post_size, LARGEST_POST if config.indexnow_keys else 0
            )
    return largest
