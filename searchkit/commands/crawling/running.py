"""Provides the options and the closing report that `crawl`, `robot` and `spider` share."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from searchkit import CrawlReport
from searchkit.commands import console
from searchkit.commands.indexing.index import describe
from searchkit.commands.options import Parser, whole
from searchkit.crawl import DEFAULT_THREADS
from searchkit.logs import printable
from searchkit.processes import stop_requests
from searchkit.store.reasons import REASONS


def add_run_options(parser: Parser) -> None:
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
def run_options(args: Namespace) -> Iterator[dict[str, Any]]:
    """Yield the keyword arguments that every crawl takes.

    While pages are being fetched, a signal stops the crawl between two pages.
    """
    with console.progress_bar(args) as show, ExitStack() as signals:
        should_stop = signals.enter_context(stop_requests())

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


def conclude(args: Namespace, report: CrawlReport) -> int:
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
    console.say(args, f"\n{'Resumed, and read' if report.resumed else 'Read'} {read}.")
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
