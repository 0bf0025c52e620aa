"""Fetch what sets.cnf describes, and leave publishing to `deltamerge`."""

from argparse import Namespace

from searchkit.commands import stopping
from searchkit.commands.crawling import running
from searchkit.commands.options import Parser
from searchkit.config.sets import read_sets
from searchkit.crawl.run import Options
from searchkit.errors import UsageError
from searchkit.storage import locks


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.flag("-E", dest="end", help="stop the running crawl of this index; it can be resumed")
    running.add_run_options(parser)


def run(args: Namespace) -> int:
    if args.end:
        return stopping.stop(args, locks.CRAWL_LOCK, "spider")
    with running.crawling(args, create=bool(read_sets(args.folder).servers)) as crawl:
        wanted = crawl.server_sets()
        if not wanted:
            raise UsageError(f"{args.folder.file('sets.cnf')} names no Server", "add one")
        report = running.run_crawl(args, crawl, wanted, Options())
        return running.conclude(args, crawl, report, publish=False)
