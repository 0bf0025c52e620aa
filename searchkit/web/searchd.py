"""Starts and stops searchd, the resident server: its socket, user, lock, logs and workers."""

import math
import os
import pkgutil
import pwd
import signal
import socket
import stat
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from searchkit import processes, search, visitors, web
from searchkit.admin.permissions import admit_server
from searchkit.config.frontend import front_end_file, read_front_end
from searchkit.config.searchd import read_search_config
from searchkit.errors import Busy, Error, UsageError
from searchkit.index import backends
from searchkit.layout import IndexFolder
from searchkit.logs import Log
from searchkit.searchd_client import answers
from searchkit.storage import locks
from searchkit.web import worker
from searchkit.web.application import View
from searchkit.web.metrics import Counts
from searchkit.web.rendering import built_in_templates
from searchkit.workers import leave_with_parent

DEFAULT_PORT = 8080
MOST_COLLAPSES = 5  # without -R, it gives up when all workers keep dying
# Modules that a request imports only when it needs them.
_IMPORTED_LATE = (
    "searchkit.config.access searchkit.config.categories searchkit.admin.damage "
    "rapidfuzz.process rapidfuzz.distance multiprocessing.popen_fork "
    "encodings.idna encodings.utf_8_sig encodings.latin_1 difflib html random "
    "traceback datetime csv tempfile unicodedata searchkit.storage.migrations"
).split()


@dataclass(frozen=True)
class Settings:
    """The command-line options of searchd."""

    listen: str | None
    detach: bool
    restart: bool
    user: str | None
    allow_root: bool
    has_console: bool = False

    def arguments(self, address: str) -> list[str]:
        """Return the options with which `status` starts the same server again."""
        switches = {
            "-R": self.restart,
            "--allow-root": self.allow_root,
            "--console": self.has_console,
        }
        arguments = ["--listen", address, *(name for name, is_on in switches.items() if is_on)]
        return [*arguments, "--user", self.user] if self.user else arguments


def stop(folder: IndexFolder) -> locks.Holder:
    processes.forget_searchd(folder)
    return processes.stop(folder, "searchd")


def serve(
    folder: IndexFolder,
    settings: Settings,
    console: View,
    counts: Counts,
    on_start: Callable[[str], None],
    warn: Callable[[str], None],
) -> None:
    """Serve until a signal comes. `on_start` is told the address once the server answers."""
    if os.geteuid() == 0 and not (settings.user or settings.allow_root):
        raise UsageError("a server should not run as root", "give --user NAME, or --allow-root")
    account = _account_of(settings.user) if settings.user else None
    if settings.has_console and account and account.pw_uid != os.stat(folder.data).st_uid:
        raise UsageError("the console has to run as the owner of the data", "change --user")
    port = read_search_config(folder).port or DEFAULT_PORT
    _check(folder, settings, warn)
    admit_server(folder, account)
    processes.outlive_hangups()
    _preload(folder)
    listener = _listen_on(settings.listen or f"127.0.0.1:{port}")
    address = _address_of(listener)
    log, server_log = Log(folder.logs, "searchkit"), Log(folder.logs, f"{folder.name}_searchd")
    server_log.write("started", f"searchd {address}")
    release_parent = processes.detach(server_log.path) if settings.detach else lambda: None

    def work(number: int) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the supervisor decides when to stop
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        leave_with_parent()
        os.chdir("/")
        if settings.detach:
            processes.leave_terminal(server_log.path)
        if account:
            _become(account)
        worker.serve(folder, listener, console, settings.has_console, partial(counts.note, number))

    def has_started() -> bool:
        if does_answer := answers(address):
            on_start(address if address.startswith("unix:") else f"http://{address}/")
            release_parent()
        return does_answer

    remembered = False
    with ExitStack() as stack, processes.stop_requests() as should_stop:
        # A second server of one index, or one that may not write there, does without the lock.
        with suppress(OSError):
            if locks.take(stack, folder.file(locks.SEARCHD_LOCK), "searchd") and settings.detach:
                processes.remember_searchd(folder, address, settings.arguments(address))
                remembered = True
        log.write("started", f"searchd {folder.name} {address}")
        workers = {
            f"worker {number + 1}": partial(work, number) for number in range(counts.workers)
        }
        most = math.inf if settings.restart else MOST_COLLAPSES
        ended_well = processes.supervise(workers, server_log, should_stop, has_started, most)
        listener.close()
        if remembered and ended_well:
            processes.forget_searchd(folder)
        if address.startswith("unix:"):
            with suppress(OSError):
                os.unlink(address.removeprefix("unix:"))
    log.write("stopped", f"searchd {folder.name}")
    if not ended_well:
        raise Error(
            "the server crashed", f"see {server_log.path}, and -R to start it again by itself"
        )


def _check(folder: IndexFolder, settings: Settings, warn: Callable[[str], None]) -> None:
    if not backends.is_published(folder):
        warn(str(folder.missing()))
    if settings.detach and (holder := locks.holder_of(folder.file(locks.SEARCHD_LOCK))):
        raise Busy(f"{holder} serves this index already", "`searchd -E` stops it")
    if settings.has_console and not read_search_config(folder).admin_users:
        warn("nobody can open the console; run `admin_password NAME`, and name an AdminUser")
    shown = read_front_end(folder.data, front_end_file(folder.data, "search")).index
    if shown not in ("", folder.name):
        warn(f"search.cgi searches '{shown}', as frontend/search.cnf says")


def _listen_on(address: str) -> socket.socket:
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


def _address_of(listener: socket.socket) -> str:
    name = listener.getsockname()
    if isinstance(name, str):
        return f"unix:{name}"
    return f"[{name[0]}]:{name[1]}" if ":" in name[0] else f"{name[0]}:{name[1]}"


def _preload(folder: IndexFolder) -> None:
    """Import all that a request can need, before the workers are forked.

    No visitor then waits for an import, and --user works with a Python that only root can read.
    """
    modules = [
        module.name
        for package in (web, search, visitors)
        for module in pkgutil.walk_packages(package.__path__, package.__name__ + ".")
    ]
    for name in (*modules, *_IMPORTED_LATE):
        import_module(name)
    built_in_templates()
    if worker.uses_cluster(folder):
        import_module("searchkit.index.opensearch.reader")


def _account_of(user: str) -> pwd.struct_passwd:
    try:
        account = pwd.getpwnam(user)
    except KeyError:
        raise UsageError(f"there is no user {user!r}", "name another with --user") from None
    if os.geteuid() not in (0, account.pw_uid):
        raise UsageError("only root can use --user", "leave it out")
    return account


def _become(account: pwd.struct_passwd) -> None:
    """Drop root's privileges, and go on as this user."""
    if os.geteuid() != account.pw_uid:
        os.initgroups(account.pw_name, account.pw_gid)
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
