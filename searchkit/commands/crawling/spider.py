"""Fetch what sets.cnf describes, and leave publishing to `deltamerge`."""

from argparse import Namespace

from searchkit import Index, processes
from searchkit.commands import console
from searchkit.commands.crawling import running
from searchkit.commands.options import Parser


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.flag("-E", dest="end", help="stop the running crawl of this index; it can be resumed")
    running.add_run_options(parser)


def run(index: Index, args: Namespace) -> int:
    if args.end:
        console.say(args, f"Stopped {processes.stop(args.folder, 'spider')}.")
        return 0
    with running.run_options(args) as common:
        report = index.spider(**common)
    return running.conclude(args, report)
