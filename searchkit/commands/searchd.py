"""Serve the whole web interface: this index by default, and every named front end.

It picks up a newly published index and changed configuration by itself. /health answers 200 while
the index can be searched, and /metrics is for Prometheus. `status` starts it again if it was
detached and has died, and whenever it is down while searchd.cnf has a Port.
"""

import sys
from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.console.routing import Console
from searchkit.web import searchd
from searchkit.web.metrics import Counts
from searchkit.workers import default_count


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.option(
        "--listen ADDRESS",
        "HOST:PORT or unix:PATH (default: 127.0.0.1:8080, or the Port of searchd.cnf)",
    )
    parser.flag("-D", dest="detach", help="run in the background")
    parser.flag(
        "-R", dest="restart", help="start crashed workers again, however often all of them crash"
    )
    parser.flag("-E", dest="end", help="stop the running searchd of this index")
    parser.flag("--console", help="let an AdminUser make changes at /console.cgi and /pages.cgi")
    parser.option("--user NAME", "as root: serve as this user")
    parser.flag("--allow-root", help="as root: serve as root")


def run(index: Index, args: Namespace) -> int:
    if args.end:
        console.say(args, f"Stopped {searchd.stop(args.folder)}.")
        return 0

    def on_start(address: str) -> None:
        console.say(args, f"Serving index '{index.name}' at {address}")
        sys.stdout.flush()

    settings = searchd.Settings(
        args.listen, args.detach, args.restart, args.user, args.allow_root, args.console
    )
    counts = Counts(default_count())
    editing = Console(args.console, counts)
    searchd.serve(
        args.folder,
        settings,
        editing,
        counts,
        on_start,
        lambda text: console.warnings(args, [text]),
    )
    return 0
