"""What `crawl`, `robot` and `spider` share: running, publishing and reporting."""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict

from searchkit import urls
from searchkit.commands import console
from searchkit.commands.indexing.publishing import describe, publish_with_progress
from searchkit.commands.options import Parser, whole
from searchkit.config.searchd import read_search_config
from searchkit.crawl import reasons
from searchkit.crawl.crawler import Step
from searchkit.crawl.db import crawl_status
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.db.sources import SourceRecord
from searchkit.crawl.run import DEFAULT_THREADS, Crawl, Options, Report, Unread
from searchkit.errors import Error
from searchkit.index import backends, pause
from searchkit.index.publish import Publication
from searchkit.logs import Log
from searchkit.storage import locks

MOST_NAMED = 50
# Nobody expected these in the index, so they are counted but not named.
_UNSURPRISING = ("indexed", "out_of_scope", "redirect", "type", "depth", "page_limit", "waiting")


def add_run_options(parser: Parser) -> None:
    parser.add_argument(
        "-N",
        dest="threads",
        type=whole(1, 256),
        default=DEFAULT_THREADS,
        metavar="THREADS",
        help=f"fetches at once, over all hosts (default: {DEFAULT_THREADS})",
    )
    parser.flag("--force", help="drop pages even if they are a large share of their site")
    parser.add_json("print the closing report as JSON")


@contextmanager
def crawling(args: Namespace, create: bool = True) -> Iterator[Crawl]:
    with CrawlDb(args.folder, create) as db, locks.crawl_lock(args.folder, args.command):
        yield Crawl(db)


def run_crawl(
    args: Namespace,
    crawl: Crawl,
    wanted: list[SourceRecord],
    options: Options,
    on_step: Callable[[Step], None] = lambda _: None,
) -> Report:
    log = Log(args.folder.logs, "searchkit")
    log.write("started", f"{args.command} {args.folder.name}")
    enough = options.should_stop
    with console.stop_requests() as stopped, console.progress_bar(args, "crawling") as show:

        def step(step: Step) -> None:
            show(step.done, step.known)
            on_step(step)

        options.threads, options.force, options.on_step = args.threads, args.force, step
        options.should_stop = lambda: stopped() or enough()
        report = crawl.run(wanted, options)
    ending = "finished" if report.finished else "unfinished"
    log.write("stopped", f"{args.command} {args.folder.name} {ending}")
    return report


def publish_unless_paused(args: Namespace, db: CrawlDb) -> Publication | None:
    if not pause.is_paused(args.folder):
        return publish_with_progress(args, db)
    console.warn(
        args, "publishing is paused after a rollback; `index` publishes and ends the pause"
    )
    return None


def conclude(args: Namespace, crawl: Crawl, report: Report, publish: bool) -> int:
    """Publishes, prints what happened, and gives the exit status."""
    nothing_read = report.unread and len(report.unread) == report.start_count
    kept = report.holds and any(each.answered for each in report.unread)
    failed = nothing_read and not kept
    has_news = crawl.db.has_documents() or backends.is_published(args.folder)
    publication = (
        publish_unless_paused(args, crawl.db) if publish and (has_news or not failed) else None
    )
    if failed:
        raise Error(_cannot_read(report.unread[0], bool(report.holds)))

    _print_report(args, crawl, report, publication)
    for unread in report.unread:
        console.warn(args, _cannot_read(unread, False))
    for hold in report.holds:
        console.warn(args, hold)
    if report.dropped:
        undo = "crawl again with the earlier options and configuration"
        console.warn(
            args,
            f"warning: the changed rules removed {console.counted(report.dropped, 'page')}, and "
            f"`why URL` names the rule; to get them back, {', and '.join(report.undo) or undo}",
        )
    for origin, detail in report.abandoned.items():
        console.warn(args, f"{origin} stopped answering ({detail}); crawl again for the rest")
    for url, _, source, cause in crawl_status.limited_sitemaps(crawl.db):
        if source in report.source_ids:
            console.warn(args, f"warning: the sitemap {url} was not read whole ({cause})")
    if report.overlaps:
        pages = console.counted(report.overlaps, "page")
        console.warn(args, f"warning: {pages} in two server sets; see {crawl.log.path}")
    config = read_search_config(args.folder) if report.used_credentials else None
    if config and not (config.require_user or config.allow_from):
        crawl.log.write("open_search")
        console.warn(
            args,
            "warning: pages were fetched with credentials, and the search is open to all; "
            "set RequireUser or AllowFrom in searchd.cnf",
        )
    if not report.finished:
        console.say(args, f"Stopped before the end. The next `{args.command}` goes on from here.")
    empty = report.finished and not crawl.db.has_documents() and report.start_count
    return 1 if report.holds or report.unread or report.abandoned or empty else 0


def _cannot_read(unread: Unread, pages_kept: bool) -> str:
    kept = "; the old pages are kept (--force drops them)" if pages_kept else ""
    is_bare_name = unread.reason == "unknown_host" and "." not in urls.host_of(unread.address)
    slip = ", or of the folder if you meant one" if is_bare_name else ""
    is_gone = unread.remembered and not pages_kept
    forget = f"; if it is gone for good, run `crawl --forget {unread.address}`" * is_gone
    return reasons.cannot_read(unread.address, unread.reason, unread.detail) + slip + forget + kept


def _print_report(
    args: Namespace, crawl: Crawl, report: Report, publication: Publication | None
) -> None:
    counts: Counter[str] = Counter()
    left_out: list[crawl_status.CrawlStatus] = []
    for status in crawl_status.statuses(crawl.db, report.source_ids):
        counts[status.reason] += 1
        if status.reason not in _UNSURPRISING and len(left_out) <= MOST_NAMED:
            left_out.append(status)
    fetched = {name: report.results[name] for name in ("new", "changed", "unchanged")}
    if args.json:
        published = asdict(publication) if publication else None
        held = [asdict(hold) for hold in report.holds]
        console.print_json(
            {
                "finished": report.finished,
                "fetched": fetched,
                "outcomes": counts,
                "held": held,
                "dropped_by_rules": report.dropped,
                "index": published,
            }
        )
        return
    if left_out:
        rows = [
            (f.url, reasons.explain(f.reason, f.detail) + "; kept as it was" * f.indexed)
            for f in left_out[:MOST_NAMED]
        ]
        console.table(args, rows, ("left out", "why"))
        console.say(args, "… and more: `why` lists them all.\n" * (len(left_out) > MOST_NAMED))
    rows_by_outcome = [
        (count, reason, reasons.REASONS[reason]) for reason, count in counts.most_common()
    ]
    console.table(args, rows_by_outcome, ("pages", "outcome", ""))
    read = ", ".join(f"{count:,} {name}" for name, count in fetched.items())
    console.say(args, f"\n{'Resumed, and read' if report.resumed else 'Read'} {read}.")
    if publication:
        console.say(args, describe(publication))
