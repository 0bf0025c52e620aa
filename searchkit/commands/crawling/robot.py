"""Fetch a page, and the pages up to RECURSION links from it, and publish them.

Unlike `crawl`, it follows links to other hosts and folders unless told not to. The run is
remembered: a bare `crawl` refreshes its pages, and `crawl --forget URL` drops them.
"""

from argparse import Namespace
from functools import partial

from searchkit import FetchedPage, Index
from searchkit.commands import console
from searchkit.commands.crawling import running
from searchkit.commands.options import Parser, whole
from searchkit.logs import counted
from searchkit.store.reasons import REASONS


def configure(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL")
    parser.add_argument(
        "recursion", nargs="?", type=whole(), default=0, metavar="RECURSION", help="default: 0"
    )
    parser.flag("-l", "-local", dest="local", help="no other hosts")
    parser.flag("-L", "-Local", dest="below", help="no parent folders")
    parser.flag("-v", "-verbose", dest="verbose", help="print each address and what came of it")
    parser.flag("-i", "-info", dest="info", help="describe each page added")
    running.add_run_options(parser)


def run(index: Index, args: Namespace) -> int:
    with running.run_options(args) as common:
        report = index.robot(
            args.url,
            args.recursion,
            local=args.local,
            below=args.below,
            on_page=partial(_describe, args),
            **common,
        )
    return running.conclude(args, report) or int(report.stopped)


def _describe(args: Namespace, page: FetchedPage) -> None:
    if args.verbose:
        result = REASONS.get(page.result) if page.result != "changed" else None
        console.say(args, f"[{page.done}/{page.known}] {page.url}: {result or page.result}")
    if args.info and page.title is not None:
        size = f"{page.size:,} bytes, {page.characters:,} characters of text"
        links = counted(page.links, "link")
        console.say(args, f"{page.url}\n  {page.title}\n  {page.type}, {size}, {links}")
