"""Merge what has changed into the search index, and publish it.

It fetches no page, and is safe to run again after any failure.
"""

from argparse import Namespace
from contextlib import closing
from dataclasses import asdict

from searchkit.commands import console
from searchkit.commands.indexing.publishing import describe, publish_with_progress
from searchkit.commands.options import Parser, whole
from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import UsageError
from searchkit.index import backends, pause
from searchkit.index.backends import open_reader
from searchkit.storage import locks


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.add_argument(
        "-j", dest="jobs", type=whole(1, 64), metavar="N", help="processes (default: one a core)"
    )
    parser.flag("--rebuild", help="index every stored page anew, and refresh link popularity")
    parser.flag(
        "--rollback",
        help="go back to the previous index, and publish nothing until the next `index`",
    )
    parser.add_json("print the result as JSON")


def run(args: Namespace) -> int:
    if args.rollback and args.rebuild:
        raise UsageError("--rollback and --rebuild exclude each other", "give one")
    if args.rollback:
        return _roll_back(args)
    with CrawlDb(args.folder) as db:
        publication = publish_with_progress(args, db, args.rebuild, args.jobs or 0)
    pause.resume(args.folder)
    console.say(args, describe(publication))
    if args.json:
        console.print_json(asdict(publication))
    return 0


def _roll_back(args: Namespace) -> int:
    if not (args.folder.holds_pages() and backends.is_published(args.folder)):
        raise args.folder.missing()
    with locks.publish_lock(args.folder), backends.open_store(args.folder) as store:
        store.roll_back()
    with closing(open_reader(args.folder)) as db:
        count = db.count - len(db.removed())
        pages = console.counted(count, "page")
        console.say(args, f"Went back to {pages}. Nothing is published until the next `index`.")
        if args.json:
            console.print_json({"documents": count, "paused": True})
    return 0
