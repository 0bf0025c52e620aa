"""Fetch a page, and the pages up to RECURSION links from it, and publish them.

Unlike `crawl`, it follows links to other hosts and folders unless told not to. The run is
remembered: a bare `crawl` refreshes its pages, and `crawl --forget URL` drops them.
"""

from argparse import Namespace
from functools import partial

from searchkit.commands import console
from searchkit.commands.crawling import running
from searchkit.commands.options import Parser, whole
from searchkit.crawl import reasons, start_points
from searchkit.crawl.crawler import Step
from searchkit.crawl.run import Options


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


def run(args: Namespace) -> int:
    wanted = [start_points.robot_run(args.url, args.recursion, args.local, args.below)]
    with running.crawling(args) as crawl:
        report = running.run_crawl(args, crawl, wanted, Options(), partial(_describe, args))
        return running.conclude(args, crawl, report, report.finished) or int(not report.finished)


def _describe(args: Namespace, step: Step) -> None:
    content = step.reading.content
    if args.verbose:
        result = reasons.REASONS.get(step.result) if step.result != "changed" else None
        console.say(args, f"[{step.done}/{step.known}] {step.page.url}: {result or step.result}")
    if args.info and content and not content.unfit:
        size = f"{content.size:,} bytes, {content.length:,} characters of text"
        links = console.counted(len(content.links), "link")
        console.say(args, f"{step.page.url}\n  {content.title}\n  {content.type}, {size}, {links}")
