"""Starts and stops searchd: its user, its lock, its logs, and detaching from the terminal."""

import math
import os
import pwd
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial

from searchkit import processes
from searchkit.config.frontend import front_end_file, read_front_end
from searchkit.config.searchd import read_search_config
from searchkit.errors import Busy, Error, UsageError
from searchkit.index import backends
from searchkit.layout import IndexFolder
from searchkit.logs import Log
from searchkit.searchd_client import answers
from searchkit.storage import locks
from searchkit.web.application import View
from searchkit.web.searchd import server, worker
from searchkit.web.searchd.counting import Counts
from searchkit.workers import leave_with_parent

DEFAULT_PORT = 8080
MOST_COLLAPSES = 5  # without -R, it gives up when all workers keep dying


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
    admit: Callable[[IndexFolder, pwd.struct_passwd | None], None],
    on_start: Callable[[str], None],
    warn: Callable[[str], None],
) -> None:
    """Serve until a signal comes. `on_start` is told the address once the server answers.

    `admit` gives the server's user the rights that it needs.
    """
    if os.geteuid() == 0 and not (settings.user or settings.allow_root):
        raise UsageError("a server should not run as root", "give --user NAME, or --allow-root")
    account = server.account_of(settings.user) if settings.user else None
    if settings.has_console and account and account.pw_uid != os.stat(folder.data).st_uid:
        raise UsageError("the console has to run as the owner of the data", "change --user")
    port = read_search_config(folder).port or DEFAULT_PORT
    _check(folder, settings, warn)
    admit(folder, account)
    processes.outlive_hangups()
    server.preload(folder)
    listener = server.listen_on(settings.listen or f"127.0.0.1:{port}")
    address = server.address_of(listener)
    log, own_log = Log(folder.logs, "searchkit"), Log(folder.logs, f"{folder.name}_searchd")
    own_log.write("started", f"searchd {address}")
    let_go = processes.detach(own_log.path) if settings.detach else lambda: None

    def work(number: int) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the supervisor decides when to stop
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        leave_with_parent()
        os.chdir("/")
        if settings.detach:
            processes.leave_terminal(own_log.path)
        if account:
            server.become(account)
        worker.serve(folder, listener, console, settings.has_console, partial(counts.note, number))

    def has_started() -> bool:
        if does_answer := answers(address):
            on_start(address if address.startswith("unix:") else f"http://{address}/")
            let_go()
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
        ended_well = processes.supervise(workers, own_log, should_stop, has_started, most)
        listener.close()
        if remembered and ended_well:
            processes.forget_searchd(folder)
        if address.startswith("unix:"):
            with suppress(OSError):
                os.unlink(address.removeprefix("unix:"))
    log.write("stopped", f"searchd {folder.name}")
    if not ended_well:
        raise Error("the server crashed", f"see {own_log.path}, and -R to start it again by itself")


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
