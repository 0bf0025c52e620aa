"""Opens searchd's socket, and supervises the processes that keep its workers running."""

import fcntl
import multiprocessing
import os
import pkgutil
import pwd
import signal
import socket
import stat
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from importlib import import_module
from multiprocessing.connection import wait

from searchkit import search, web
from searchkit.admin.services.searchd_client import answers
from searchkit.errors import Error, UsageError
from searchkit.layout import IndexFolder
from searchkit.logs import Log
from searchkit.web.render.page import built_in_templates
from searchkit.web.searchd import worker
from searchkit.workers import default_count

RESTART_PAUSE = 0.5
GRACE = 3  # seconds for a worker to finish its requests
# Modules that a request imports only when it needs them.
_IMPORTED_LATE = (
    "searchkit.admin.visitors.schema searchkit.config.categories "
    "searchkit.admin.visitors.answers searchkit.admin.visitors.logins searchkit.admin.damage "
    "rapidfuzz.process rapidfuzz.distance multiprocessing.popen_fork "
    "encodings.idna encodings.utf_8_sig encodings.latin_1 difflib html random "
    "traceback datetime csv tempfile unicodedata"
).split()
_NEEDING_AN_EXTRA = ("searchkit.search.score.meaning",)


def listen_on(address: str) -> socket.socket:
    """Return a socket that listens on HOST:PORT or unix:PATH.

    It is bound here, before any privilege is dropped, and so that a failure is one clear line.
    """
    try:
        if address.startswith("unix:"):
            return _unix_socket(os.path.abspath(address.removeprefix("unix:")))
        host, _, port = address.rpartition(":")
        if not (port.isdecimal() and len(port) < 6 and int(port) < 65_536):
            raise UsageError(
                f"cannot listen on {address!r}", "give --listen as HOST:PORT or unix:PATH"
            )
        family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
        return socket.create_server(
            (host.strip("[]") or "127.0.0.1", int(port)), family=family, backlog=worker.BACKLOG
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise Error(
            f"cannot listen on {address} ({cause})", "choose another with --listen"
        ) from None


def _unix_socket(path: str) -> socket.socket:
    with suppress(FileNotFoundError), socket.socket(socket.AF_UNIX) as probe:
        if stat.S_ISSOCK(os.lstat(path).st_mode) and probe.connect_ex(path):
            os.unlink(path)  # left by a server that was killed
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    os.chmod(path, 0o666)  # its folder decides who may connect
    listener.listen(worker.BACKLOG)
    return listener


def address_of(listener: socket.socket) -> str:
    name = listener.getsockname()
    if isinstance(name, str):
        return f"unix:{name}"
    return f"[{name[0]}]:{name[1]}" if ":" in name[0] else f"{name[0]}:{name[1]}"


def preload(folder: IndexFolder) -> None:
    """Import all that a request can need, before the workers are forked.

    No visitor then waits for an import, and --user works with a Python that only root can read.
    """
    own = [
        module.name
        for package in (web, search)
        for module in pkgutil.walk_packages(package.__path__, package.__name__ + ".")
    ]
    for name in (*own, *_IMPORTED_LATE):
        with suppress(ImportError) if name in _NEEDING_AN_EXTRA else nullcontext():
            import_module(name)
    built_in_templates()
    if worker.uses_cluster(folder):
        import_module("searchkit.index.opensearch.reader")


def account_of(user: str) -> pwd.struct_passwd:
    try:
        account = pwd.getpwnam(user)
    except KeyError:
        raise UsageError(f"there is no user {user!r}", "name another with --user") from None
    if os.geteuid() not in (0, account.pw_uid):
        raise UsageError("only root can use --user", "leave it out")
    return account


def become(account: pwd.struct_passwd) -> None:
    """Drop root's privileges, and go on as this user."""
    if os.geteuid() != account.pw_uid:
        os.initgroups(account.pw_name, account.pw_gid)
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)


def _run_workers(folder: IndexFolder, listener: socket.socket) -> None:
    """Keep a worker running for each core, until SIGTERM."""
    context = multiprocessing.get_context("fork")
    workers: list[multiprocessing.process.BaseProcess] = []
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        while True:
            while len(workers) < default_count():
                process = context.Process(target=worker.serve, args=(folder, listener))
                process.start()
                workers.append(process)
            wait([each.sentinel for each in workers])
            time.sleep(RESTART_PAUSE)
            for dead in [each for each in workers if not each.is_alive()]:
                log = Log(folder.logs, f"{folder.name}_searchd")
                log.write("crashed", f"a worker ended with {dead.exitcode}")
                workers.remove(dead)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for each in workers:
            each.terminate()
        for each in workers:
            each.join(GRACE)


def supervise(
    folder: IndexFolder,
    listener: socket.socket,
    prepare: Callable[[], None],
    restart: bool,
    should_stop: Callable[[], bool],
    started: Callable[[], None],
) -> bool:
    """Run the workers under a child process until stopped. Return False if it crashed for good.

    The child first calls `prepare`. `started` is called each time the server begins to answer.
    """
    log = Log(folder.logs, f"{folder.name}_searchd")
    while True:
        # Our end of this pipe closes however we die, and the child then stops too.
        reader, writer = os.pipe()
        child = _start(folder, listener, prepare, reader, writer)
        if answers(address_of(listener)):
            started()
        else:
            restart = False  # it would only fail again
        status = _wait_for(child, should_stop)
        os.close(writer)
        if status == 0 or should_stop():
            return True
        log.write("crashed", f"searchd ended with {status}")
        if not restart:
            return False
        time.sleep(RESTART_PAUSE)


def _start(
    folder: IndexFolder,
    listener: socket.socket,
    prepare: Callable[[], None],
    reader: int,
    writer: int,
) -> int:
    """Fork the child that runs the workers, and return its process id."""
    if child := os.fork():
        os.close(reader)
        return child
    status = 1
    try:
        os.close(writer)
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        prepare()
        os.chdir("/")
        _stop_when_closed(reader)
        _run_workers(folder, listener)
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(bool(ending.code))
    except Exception as error:
        print(f"searchd: {error!r}", file=sys.stderr)
    finally:
        os._exit(status)


def _stop_when_closed(reader: int) -> None:
    """Stop this process group when the other end of the pipe closes.

    The kernel sends SIGIO then, so no thread has to watch the pipe.
    """
    signal.signal(signal.SIGIO, lambda *_: os.killpg(0, signal.SIGTERM))
    fcntl.fcntl(reader, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(reader, fcntl.F_SETFL, os.O_ASYNC)


def _wait_for(child: int, should_stop: Callable[[], bool]) -> int:
    asked = False
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        if should_stop() and not asked:
            os.kill(child, signal.SIGTERM)
            asked = True
        time.sleep(0.05)
    with suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)  # the workers of a master that crashed
    return os.waitstatus_to_exitcode(ended[1])
