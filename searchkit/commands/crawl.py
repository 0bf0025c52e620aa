"""Fetch a site or a folder, index it, and publish the index.

A crawl stays on the host of its start URL, and under that URL's folder. Start points are remembered
with their options, so a bare `crawl` refreshes them all, the tables of `records`, and what sets.cnf
describes. Naming a start point again replaces its options, but for its label. A crawl that
was stopped goes on where it left off.

Exits 1 if it was stopped, if pages were kept that it would have dropped, if most pages of a start
point have no text, or if some start point or table could not be read; and 2 if it has no table and
no start point could be read. With --dry-run it exits 1 if a Restrict in access.cnf fits no page.
"""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from searchkit import CrawlReport, FetchedPage, Index, processes
from searchkit.commands import console
from searchkit.commands.index import add_semantic_option, describe, is_start
from searchkit.commands.options import Parser, amount, whole
from searchkit.commands.records import changes_in_words
from searchkit.crawl import DEFAULT_THREADS, RENDER_MODES
from searchkit.logs import counted, printable
from searchkit.store.indexing import PAUSED
from searchkit.store.reasons import REASONS

_START_OPTIONS = "depth max_pages delay subdomains base_url render ignore_noindex label".split()


def configure(parser: Parser) -> None:
    parser.add_argument("starts", nargs="*", metavar="URL|DIR", help="where to start")
    parser.option("--depth N", "links to follow from the start (0: that page only)", type=whole())
    parser.option(
        "--max-pages N",
        "pages to fetch for each start point; in a bare crawl, pause after so many",
        type=whole(1),
    )
    parser.option("--delay SECONDS", "between requests to a host (default: 0.1)", type=amount)
    parser.flag("--subdomains", help="take in the subdomains of the start URL's host")
    parser.option("--base-url URL", "the public address of a DIR")
    parser.add_argument(
        "--render",
        choices=RENDER_MODES,
        help="which pages a browser runs (default: auto, those whose text scripts make)",
    )
    parser.flag("--ignore-noindex", help="on your own site: let no robots tag or header hold")
    parser.option("--label LABEL", "give its pages this `source`, and so a tab of their own")
    parser.option("--publish-every N", "publish after each N new or changed pages", type=whole(1))
    parser.option("--forget URL", "drop a start point with its pages", action="append", default=[])
    parser.flag(
        "--dry-run", help="check the configuration, and list the stored pages it would drop"
    )
    add_semantic_option(parser)
    _add_run_options(parser)


def run(index: Index, args: Namespace) -> int:
    # In `crawl --semantic URL`, the option has taken the start point for a model.
    if not args.starts and is_start(args.semantic):
        args.starts, args.semantic = [args.semantic], True
    options = {name: getattr(args, name) for name in _START_OPTIONS}
    if args.dry_run:
        dropped = index.dry_run(*args.starts, forget=args.forget, **options)
        console.print_rows(args, dropped, "url", "why")
        pages = counted(len(dropped), "page")
        for rule in (idle := index.idle_rules()):
            console.warn(args, rule)
        verdict = "" if idle else "The configuration is sound. "
        console.say(args, f"{verdict}It would drop {pages}.")
        return int(bool(idle))
    if args.forget:
        with console.progress_bar(args) as progress:
            publication = index.forget(*args.forget, progress=progress)
        if not args.starts:
            if publication:
                console.say(args, describe(publication))
            else:
                console.warnings(args, [PAUSED])
            return 0
    with _run_options(args) as common:
        report = index.crawl(
            *args.starts,
            publish_every=args.publish_every,
            semantic=args.semantic,
            **options,
            **common,
        )
    return _conclude(args, report) or int(report.stopped)


def configure_robot(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL")
    parser.add_argument(
        "recursion", nargs="?", type=whole(), default=0, metavar="RECURSION", help="default: 0"
    )
    parser.flag("-l", "-local", dest="local", help="no other hosts")
    parser.flag("-L", "-Local", dest="below", help="no parent folders")
    parser.flag("-v", "-verbose", dest="verbose", help="print each address and what came of it")
    parser.flag("-i", "-info", dest="info", help="describe each page added")
    _add_run_options(parser)


def run_robot(index: Index, args: Namespace) -> int:
    """Fetch a page, and the pages up to RECURSION links from it, and publish them.

    Unlike `crawl`, it follows links to other hosts and folders unless told not to. The run is
    remembered: a bare `crawl` refreshes its pages, and `crawl --forget URL` drops them.
    """
    with _run_options(args) as common:
        report = index.robot(
            args.url,
            args.recursion,
            local=args.local,
            below=args.below,
            on_page=partial(_describe_page, args),
            **common,
        )
    return _conclude(args, report) or int(report.stopped)


def _describe_page(args: Namespace, page: FetchedPage) -> None:
    if args.verbose:
        result = REASONS.get(page.result) if page.result != "changed" else None
        console.say(args, f"[{page.done}/{page.known}] {page.url}: {result or page.result}")
    if args.info and page.title is not None:
        size = f"{page.size:,} bytes, {page.characters:,} characters of text"
        links = counted(page.links, "link")
        console.say(args, f"{page.url}\n  {page.title}\n  {page.type}, {size}, {links}")


def configure_spider(parser: Parser) -> None:
    parser.add_index_name()
    parser.flag("-E", dest="end", help="stop the running crawl of this index; it can be resumed")
    _add_run_options(parser)


def run_spider(index: Index, args: Namespace) -> int:
    """Fetch what sets.cnf describes, and leave publishing to `deltamerge`."""
    if args.end:
        console.say(args, f"Stopped {processes.stop(args.folder, 'spider')}.")
        return 0
    with _run_options(args) as common:
        report = index.spider(**common)
    return _conclude(args, report)


def _add_run_options(parser: Parser) -> None:
    parser.option(
        "-N THREADS",
        f"fetches at once, over all hosts (default: {DEFAULT_THREADS})",
        dest="threads",
        type=whole(1, 256),
        default=DEFAULT_THREADS,
    )
    parser.flag(
        "--force",
        help="drop pages even if they are a large share of their site, "
        "and fetch those that a sitemap calls unchanged",
    )
    parser.add_json("print the closing report as JSON")


@contextmanager
def _run_options(args: Namespace) -> Iterator[dict[str, Any]]:
    """Yield the keyword arguments that every crawl takes.

    While pages are being fetched, a signal stops the crawl between two pages.
    """
    with console.progress_bar(args) as show, ExitStack() as signals:
        should_stop = signals.enter_context(processes.stop_requests())

        def progress(stage: str, done: int, total: int) -> None:
            if stage == "indexing":  # it is safe to interrupt anywhere
                signals.close()
            if show:
                show(stage, done, total)

        yield {
            "threads": args.threads,
            "force": args.force,
            "progress": progress,
            "should_stop": should_stop,
        }


def _conclude(args: Namespace, report: CrawlReport) -> int:
    """Print what happened, and return the exit status."""
    if args.json:
        console.print_json(
            {
                "finished": report.finished,
                "fetched": report.fetched,
                "outcomes": report.outcomes,
                "held": report.held,
                "dropped_by_rules": report.dropped_by_rules,
                "parameters": report.parameters,
                "closed": report.closed,
                "tables": report.tables,
                "index": report.publication,
            }
        )
    if report.left_out:
        console.table(
            args,
            [(omission.url, omission.why) for omission in report.left_out],
            ("left out", "why"),
        )
        console.say(args, "… and more: `why` lists them all.\n" if report.more_left_out else "")
    outcomes = [(count, reason, REASONS[reason]) for reason, count in report.outcomes.items()]
    console.table(args, outcomes, ("pages", "outcome", ""))
    if report.parameters:
        names = printable(", ".join(report.parameters))
        console.say(args, f"\nThese parameters gave nothing new, and were left: {names}.")
    read = ", ".join(f"{count:,} {name}" for name, count in report.fetched.items())
    if report.outcomes or (read and not report.tables):
        console.say(args, f"\n{'Resumed, and read' if report.resumed else 'Read'} {read}.")
    for name, changes in report.tables.items():
        console.say(args, f"Read the table {name} again: {changes_in_words(changes)}.")
    if report.publication:
        console.say(args, describe(report.publication))
    for closed in report.closed:
        console.say(args, str(closed))
    for problem in report.problems:
        console.warn(args, problem)
    console.warnings(args, report.warnings)
    if not report.finished:
        console.say(args, f"Stopped before the end. The next `{args.command}` goes on from here.")
    return 0 if report.ok else 1
