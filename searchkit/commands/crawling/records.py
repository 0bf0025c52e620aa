"""Index each row of a CSV, JSON Lines or JSON file as a page.

Long text becomes a row's text, and other columns its fields. The column `readers` says who may find
it. Run again, it updates the rows that have changed, and removes those that are gone. A bad row is
named, and nothing is changed. Exits 1 if it has kept rows that may be lost by mistake.
"""

import sys
from argparse import Namespace

from searchkit import Column, Index
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.logs import counted

_ROLES = {
    "number": "field {}, a number",
    "dates": "field {}, a date",
    "field": "field {}",
    "readers": "who may find it",
    "skipped": "left out",
}
_LAYOUT = ("url", "name", "title", "text", "skip", "encoding", "decimal", "dates", "force")


def configure(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="- is stdin")
    parser.option("--url PATTERN", "a row's address, with columns in braces (default: column url)")
    parser.option("--title COLUMN", "its title (default: title or name)")
    parser.option("--text COLUMN", "its text, which may be HTML", action="append", default=[])
    parser.option("--skip COLUMN", "leave this out", action="append", default=[])
    parser.option("--name NAME", "the rows to replace (default: the file's name)")
    parser.option("--encoding NAME", "of a file that is neither UTF-8 nor has a BOM")
    parser.option("--decimal MARK", ". or , where the numbers leave it open")
    parser.option("--dates ORDER", "dmy or mdy, where the dates leave it open")
    parser.flag("--force", help="remove rows even if they are a large share")
    parser.add_json("print the result as JSON")


def _told(column: Column) -> str:
    return _ROLES.get(column.role, column.role).format(column.field) + f" ({column.note})" * bool(
        column.note
    )


def run(index: Index, args: Namespace) -> int:
    with console.progress_bar(args) as progress:
        rows = sys.stdin.buffer if args.file == "-" else args.file
        report = index.records(rows, progress=progress, **{own: vars(args)[own] for own in _LAYOUT})
    console.table(args, [(own.name, _told(own)) for own in report.columns], ("column", "became"))
    counts = {name: vars(report)[name] for name in ("added", "changed", "removed", "blocked")}
    told = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    lines = [f"\n{report.name} has {counted(report.rows, 'row')}: {told or 'no change'}."]
    console.done(args, "\n".join([*lines, *map(str, report.closed)]), **vars(report))
    for problem in report.problems:
        console.warn(args, problem)
    console.warnings(args, report.warnings)
    return int(not report.ok)
