"""Fetch a site or a folder, index it, and publish the index.

A crawl stays on the host of its start URL, and under that URL's folder. Start points are remembered
with their options, so a bare `crawl` refreshes them all, and what sets.cnf describes. Naming a
start point again replaces its options. A crawl that was stopped goes on where it left off.

Exits 1 if it was stopped, if pages were kept that it would have dropped, or if some start point
could not be read; and 2 if none could.
"""

import os
from argparse import Namespace

from searchkit.admin.health import check_configuration
from searchkit.commands import console
from searchkit.commands.crawling import running
from searchkit.commands.indexing.publishing import describe
from searchkit.commands.options import Parser, amount, whole
from searchkit.crawl import reasons, start_points
from searchkit.crawl.crawler import Step
from searchkit.crawl.db.sources import SourceRecord
from searchkit.crawl.dry_run import dry_run
from searchkit.crawl.run import Crawl, Options
from searchkit.errors import ConfigError, UsageError
from searchkit.index import pause
from searchkit.index.publish import publish
from searchkit.web.checking import front_end_mistakes


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("starts", nargs="*", metavar="URL|DIR", help="where to start")
    add(
        "--depth",
        type=whole(),
        metavar="N",
        help="links to follow from the start (0: that page only)",
    )
    add(
        "--max-pages",
        type=whole(1),
        metavar="N",
        help="pages to fetch for each start point; in a bare crawl, pause after so many",
    )
    add("--delay", type=amount, metavar="SECONDS", help="between requests to a host (default: 0.1)")
    parser.flag("--subdomains", help="take in the subdomains of the start URL's host")
    add("--base-url", metavar="URL", help="the public address of a DIR")
    add(
        "--publish-every",
        type=whole(1),
        metavar="N",
        help="publish after each N new or changed pages",
    )
    add(
        "--forget",
        action="append",
        default=[],
        metavar="URL",
        help="drop a start point with its pages",
    )
    parser.flag(
        "--dry-run", help="check the configuration, and list the stored pages it would drop"
    )
    running.add_run_options(parser)


def run(args: Namespace) -> int:
    named = _start_points(args)
    has_sets = os.path.exists(args.folder.file("sets.cnf"))
    if args.dry_run:
        return _dry_run(args, named)
    with running.crawling(args, create=bool(named) or has_sets) as crawl:
        if args.forget:
            crawl.forget(args.forget)
            if not named:
                if publication := running.publish_unless_paused(args, crawl.db):
                    console.say(args, describe(publication))
                return 0
        wanted = named or crawl.everything()
        if not wanted and not (args.force and crawl.db.has_documents()):
            raise UsageError(
                "there is nothing to crawl", "give a URL or a folder, or write sets.cnf"
            )
        pacer = _Pacer(args, crawl, None if named else args.max_pages)
        options = Options(delay=args.delay, is_whole=not named, should_stop=pacer.has_enough)
        report = running.run_crawl(args, crawl, wanted, options, pacer.note)
        done = report.finished or pacer.has_enough()
        return running.conclude(args, crawl, report, publish=done) or int(not done)


def _start_points(args: Namespace) -> list[SourceRecord]:
    options = {
        "depth": args.depth,
        "subdomains": args.subdomains or None,
        "base_url": args.base_url,
    }
    if not args.starts and any(value is not None for value in options.values()):
        raise UsageError("--depth, --subdomains and --base-url belong to a start point", "name one")
    options |= {"max_pages": args.max_pages, "delay": args.delay}
    return [start_points.start_point(typed, **options) for typed in args.starts]


class _Pacer:
    """Publishes on the way, and pauses a bare crawl after `most` pages."""

    def __init__(self, args: Namespace, crawl: Crawl, most: int | None) -> None:
        self.every = None if pause.is_paused(args.folder) else args.publish_every
        self.db = crawl.db
        self.most = most
        self.done = self.unpublished = 0

    def has_enough(self) -> bool:
        return self.most is not None and self.done >= self.most

    def note(self, step: Step) -> None:
        self.done = step.done
        self.unpublished += step.result in ("new", "changed")
        if self.every and self.unpublished >= self.every:
            self.unpublished = 0
            self.db.commit()
            publish(self.db)


def _dry_run(args: Namespace, named: list[SourceRecord]) -> int:
    check_configuration(args.folder)
    if mistakes := front_end_mistakes(args.folder):
        raise ConfigError(mistakes[0])
    dropped = []
    if os.path.exists(args.folder.crawl_db):
        with running.crawling(args) as crawl:
            wanted = named or ([] if args.forget else crawl.everything())
            forgotten = crawl.start_points(args.forget)
            dropped = dry_run(crawl.db, crawl.config, crawl.sets, wanted, forgotten)
    rows = (
        {"url": each.url, "reason": each.reason, "why": reasons.explain(each.reason, each.detail)}
        for each in dropped
    )
    console.print_rows(args, rows, "url", "why")
    console.say(
        args, f"The configuration is sound. It would drop {console.counted(len(dropped), 'page')}."
    )
    return 0
