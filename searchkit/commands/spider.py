"""Fetch what sets.cnf describes, without publishing. `deltamerge` then publishes it."""

from argparse import Namespace

from searchkit.admin.processes import stop_holder
from searchkit.commands import console, crawling
from searchkit.commands.options import Parser
from searchkit.config.sets import read_sets
from searchkit.crawl.run import Options
from searchkit.errors import UsageError
from searchkit.store import locks


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.flag("-E", dest="end", help="stop the running crawl of this index; it can be resumed")
    crawling.add_run_options(parser)


def run(args: Namespace) -> int:
    if args.end:
        return _end(args)
    with crawling.crawling(args, create=bool(read_sets(args.folder).servers)) as crawl:
        wanted = crawl.server_sets()
        if not wanted:
            raise UsageError(f"{args.folder.file('sets.cnf')} names no Server; add one")
        report = crawling.run_crawl(args, crawl, wanted, Options())
        return crawling.conclude(args, crawl, report, publish=False)


def _end(args: Namespace) -> int:
    lock = args.folder.file(locks.CRAWL_LOCK)
    holder = locks.holder_of(lock)
    if holder is None or holder.command == locks.DAEMON:
        hint = "; `stop_daemon` stops the daemon" if holder else ""
        console.warn(args, f"no spider is running on index '{args.folder.name}'{hint}")
        return 1
    stop_holder(lock, holder)
    console.say(args, f"Stopped {holder}.")
    return 0
