"""Serve the whole web interface: this index by default, and every named front end.

It picks up a newly published index and changed configuration by itself. /health answers 200 while
the index can be searched. `status` starts it again if it was detached and has died, and
whenever it is down while searchd.cnf has a Port.
"""

import os
import sys
from argparse import Namespace
from contextlib import ExitStack, suppress

from searchkit.admin.services import processes, searchd_record
from searchkit.admin.visitors import web_folder
from searchkit.commands import console, stopping
from searchkit.commands.options import Parser
from searchkit.config.frontend import front_end_file, read_front_end
from searchkit.config.searchd import read_search_config
from searchkit.errors import Busy, Error, UsageError
from searchkit.index import backends
from searchkit.logs import Log
from searchkit.storage import locks
from searchkit.web.searchd import server

DEFAULT_PORT = 8080


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.add_argument(
        "--listen",
        metavar="ADDRESS",
        help="HOST:PORT or unix:PATH (default: 127.0.0.1:8080, or the Port of searchd.cnf)",
    )
    parser.flag("-D", dest="detach", help="run in the background")
    parser.flag("-R", dest="restart", help="start again after a crash")
    parser.flag("-E", dest="end", help="stop the running searchd of this index")
    parser.add_argument("--user", metavar="NAME", help="as root: serve as this user")
    parser.flag("--allow-root", help="as root: serve as root")


def run(args: Namespace) -> int:
    folder = args.folder
    if args.end:
        searchd_record.forget(folder)
        return stopping.stop(args, locks.SEARCHD_LOCK, "searchd")
    if os.geteuid() == 0 and not (args.user or args.allow_root):
        raise UsageError("a server should not run as root", "give --user NAME, or --allow-root")
    account = server.account_of(args.user) if args.user else None
    port = read_search_config(folder).port or DEFAULT_PORT
    if not backends.is_published(folder):
        console.warn(args, f"warning: {folder.missing()}")
    if args.detach and (holder := locks.holder_of(folder.file(locks.SEARCHD_LOCK))):
        raise Busy(f"{holder} serves this index already", "`searchd -E` stops it")
    shown = read_front_end(folder.data, front_end_file(folder.data, "search")).index
    if shown not in ("", folder.name):
        console.warn(args, f"warning: search.cgi searches '{shown}', as frontend/search.cnf says")
    processes.outlive_hangups()
    server.preload(folder)
    listener = server.listen_on(args.listen or f"127.0.0.1:{port}")
    address = server.address_of(listener)
    log, own_log = Log(folder.logs, "searchkit"), Log(folder.logs, f"{folder.name}_searchd")
    own_log.write("started", f"searchd {address}")
    if account and folder.exists() and not os.path.lexists(folder.web):
        for path in web_folder.make(folder):
            os.chown(path, -1, account.pw_gid)
    let_go = processes.detach(own_log.path) if args.detach else lambda: None

    def prepare() -> None:
        if args.detach:
            processes.leave_terminal(own_log.path)
        if account:
            server.become(account)

    def started() -> None:
        place = address if address.startswith("unix:") else f"http://{address}/"
        console.say(args, f"Serving index '{folder.name}' at {place}")
        sys.stdout.flush()
        let_go()

    remembered = False
    with ExitStack() as stack, console.stop_requests() as should_stop:
        # A second server of one index, or one that may not write there, does without the lock.
        with suppress(OSError):
            if locks.take(stack, folder.file(locks.SEARCHD_LOCK), "searchd") and args.detach:
                searchd_record.remember(folder, address, _again(args, address))
                remembered = True
        log.write("started", f"searchd {folder.name} {address}")
        ended_well = server.supervise(folder, listener, prepare, args.restart, should_stop, started)
        listener.close()
        if remembered and ended_well:
            searchd_record.forget(folder)
        if address.startswith("unix:"):
            with suppress(OSError):
                os.unlink(address.removeprefix("unix:"))
    log.write("stopped", f"searchd {folder.name}")
    if not ended_well:
        raise Error("the server crashed", f"see {own_log.path}, and -R to start it again by itself")
    return 0


def _again(args: Namespace, address: str) -> list[str]:
    arguments = ["--listen", address, *["-R"] * args.restart, *["--allow-root"] * args.allow_root]
    return arguments + (["--user", args.user] if args.user else [])
