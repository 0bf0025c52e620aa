"""Look after an index's storage: statistics, checks, backups, clearing and deleting."""

import os
from argparse import Namespace
from dataclasses import asdict
from functools import partial
from pathlib import Path

from searchkit.admin import damage, lifecycle
from searchkit.admin.backup import archive, restoring
from searchkit.admin.reports import storage
from searchkit.admin.why import account_for
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import NotFound


def configure(parser: Parser) -> None:
    parser.add_index_name()
    add = parser.add_mutually_exclusive_group().add_argument
    add("-S", dest="statistics", action="store_true", help="show statistics (the default)")
    add(
        "-C",
        dest="clear",
        action="store_true",
        help="drop all pages and start points; the rest stays",
    )
    add("-P", dest="path_to", metavar="URL", help="print the path of links to this address")
    add("--check", action="store_true", help="check each database; exit 1 if one is damaged")
    add("--compact", action="store_true", help="give unused space back to the disk")
    add("--backup", metavar="FILE", help="write a backup; safe during a crawl")
    add("--restore", metavar="FILE", help="replace the index with a backup, and publish it")
    add("--delete", action="store_true", help="delete the index with its configuration")
    parser.add_without_asking()
    parser.add_json()


def run(args: Namespace) -> int:
    if args.check:
        return _check(args)
    if args.restore:
        return _restore(args)
    if args.delete:
        return _delete(args)
    with CrawlDb(args.folder) as db:
        if args.path_to:
            return _path_to(args, db)
        if args.backup:
            with console.cleaning_up_when_stopped():
                archive.back_up(db, Path(os.path.abspath(args.backup)))
            return console.done(args, f"Wrote {args.backup}.", backup=args.backup)
        if args.compact:
            freed = lifecycle.compact(db)
            return console.done(args, f"Freed {freed:,} bytes.", freed_bytes=freed)
        if not args.clear:
            return _statistics(args, db)
        if not console.confirm(
            args, f"Drop all pages and start points of index '{args.folder.name}'?"
        ):
            return 1
        lifecycle.clear(db)
        return console.done(args, "The index is empty.", documents=0)


def _statistics(args: Namespace, db: CrawlDb) -> int:
    facts = storage.statistics(db)
    if args.json:
        console.print_json(facts)
    rows = []
    for name, value in facts.items():
        lines = value if isinstance(value, list) else [f"{value:,}"]
        rows += [(name.replace("_", " ") * (not at), line) for at, line in enumerate(lines)]
    console.table(args, rows)
    return 0


def _path_to(args: Namespace, db: CrawlDb) -> int:
    account = account_for(db, args.path_to)
    if not account.path:
        nearest = f"; the nearest known is {account.nearest}" if account.nearest else ""
        raise NotFound(f"no path leads to {account.url}: {account.explanation}{nearest}")
    return console.print_rows(
        args, ({"step": at, "url": url} for at, url in enumerate(account.path)), "step", "url"
    )


def _check(args: Namespace) -> int:
    faults = damage.faults(args.folder)
    rows = (
        {"file": name, "sound": not fault, "state": fault or "sound"}
        for name, fault in faults.items()
    )
    console.print_rows(args, rows, "file", "state")
    if args.quiet:
        for name in filter(faults.get, faults):
            console.warn(args, f"{name} is {faults[name]}")
    return 1 if any(faults.values()) else 0


def _restore(args: Namespace) -> int:
    os.stat(args.restore)
    question = f"Replace index '{args.folder.name}' with {args.restore}?"
    if os.path.exists(args.folder.crawl_db) and not console.confirm(args, question):
        return 1
    with console.cleaning_up_when_stopped():
        warn = partial(console.warn, args)
        publication, carried = restoring.restore(args.folder, Path(args.restore), warn)
    message = f"Restored {console.counted(publication.documents, 'page')}."
    kept = asdict(carried)
    if counts := [console.counted(len(urls), name[:-1]) for name, urls in kept.items() if urls]:
        message += f"\nKept what is later than the backup: {', '.join(counts)}."
    return console.done(args, message, **asdict(publication), kept=kept)


def _delete(args: Namespace) -> int:
    folder = args.folder
    if not folder.exists():
        raise folder.missing()
    question = f"Delete {folder.path}, with its configuration and all that it has published?"
    if not console.confirm(args, question):
        return 1
    lifecycle.delete(folder, partial(console.warn, args))
    return console.done(args, f"Deleted {folder.path}.", deleted=folder.name)
