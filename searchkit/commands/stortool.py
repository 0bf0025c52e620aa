"""Look after an index's storage: statistics, checks, backups, clearing and deleting."""

import os
from argparse import Namespace

from searchkit import Index, processes
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.logs import counted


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


def run(index: Index, args: Namespace) -> int:
    if args.check:
        return _check(index, args)
    if args.restore:
        return _restore(index, args)
    if args.delete or args.clear:
        return _destroy(index, args)
    if args.path_to:
        steps = ({"step": at, "url": url} for at, url in enumerate(index.path_to(args.path_to)))
        return console.print_rows(args, steps, "step", "url")
    if args.backup:
        with processes.cleaning_up_when_stopped():
            index.back_up(args.backup)
        return console.done(args, f"Wrote {args.backup}.", backup=args.backup)
    if args.compact:
        freed = index.compact()
        return console.done(args, f"Freed {freed:,} bytes.", freed_bytes=freed)
    facts = vars(index.statistics())
    if args.json:
        console.print_json(facts)
    lines = {name: v if isinstance(v, list) else [f"{v:,}"] for name, v in facts.items()}
    console.print_facts(args, lines)
    return 0


def _check(index: Index, args: Namespace) -> int:
    checks = index.check()
    faults = {check.file: f"{check.fault}; {check.cure}" for check in checks if check.fault}
    rows = (
        {"file": check.file, "sound": not check.fault, "state": faults.get(check.file, "sound")}
        for check in checks
    )
    console.print_rows(args, rows, "file", "state")
    for name, fault in faults.items() if args.quiet else ():
        console.warn(args, f"{name} is {fault}")
    return 1 if faults else 0


def _restore(index: Index, args: Namespace) -> int:
    os.stat(args.restore)  # a missing file is reported before the question is asked
    question = f"Replace index '{index.name}' with {args.restore}?"
    if os.path.exists(args.folder.crawl_db) and not console.confirm(args, question):
        return 1
    with processes.cleaning_up_when_stopped():
        restored = index.restore(args.restore)
    console.warnings(args, restored.warnings)
    message = f"Restored {counted(restored.publication.documents, 'page')}."
    kept = vars(restored.kept)
    if counts := [counted(len(urls), name[:-1]) for name, urls in kept.items() if urls]:
        message += f"\nKept what is later than the backup: {', '.join(counts)}."
    return console.done(args, message, **vars(restored.publication), kept=kept)


def _destroy(index: Index, args: Namespace) -> int:
    if not index.exists():
        raise args.folder.missing()
    if args.clear:
        if not console.confirm(args, f"Drop all pages and start points of index '{index.name}'?"):
            return 1
        index.clear()
        return console.done(args, "The index is empty.", documents=0)
    question = f"Delete {index.path}, with its configuration and all that it has published?"
    if not console.confirm(args, question):
        return 1
    console.warnings(args, index.delete())
    return console.done(args, f"Deleted {index.path}.", deleted=index.name)


def configure_lcreatedb(parser: Parser) -> None:
    parser.add_index_name()


def run_lcreatedb(index: Index, args: Namespace) -> int:
    """Make an empty index, with commented samples of its configuration files.

    Files that are already there stay as they are.
    """
    index.create()
    next_step = f"Name sites in its sets.cnf, then run: crawl --index {index.name}"
    console.say(args, f"Made {index.path}.\n{next_step}")
    return 0
