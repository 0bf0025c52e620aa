"""Index each row of a table as a page.

FILE is CSV, JSON, a workbook, a SQLite file or a shop's export, on the disk or at a URL. Long text
becomes a row's text, and other columns its fields. The column `readers` says who may find it. Rows
that are not public, such as drafts, and columns that seem internal, such as costs, are kept out.

The table is remembered with its options, and a bare `crawl` reads it again. That updates the rows
that have changed, and removes those that are gone. A bad row is named, and nothing is changed.
Exits 1 if the guard has held back a change that may be a mistake.
"""

import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator

from searchkit import Column, Index, RecordsReport
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.logs import counted

MOST_NAMED = 10
_ROLES = {
    "number": "field {}, a number",
    "dates": "field {}, a date",
    "field": "field {}",
    "readers": "who may find it",
    "skipped": "left out by --skip",
    "input": "read for other fields",
    "unused": "nothing, as it is empty",
}
_OPTIONS = """
    url name title text field skip label group table sql encoding decimal dates all_rows overwrite
    force
""".split()


def configure(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="a path or a URL; - is stdin")
    parser.option("--url PATTERN", "a row's address, with columns in braces (default: column url)")
    parser.option(
        "--title COLUMN", "its title, or several columns in braces (default: title or name)"
    )
    parser.option("--text COLUMN", "its text, which may be HTML", action="append", default=[])
    parser.option(
        "--field COLUMN",
        "publish this as a field; NAME=COLUMN gives it another name",
        action="append",
        default=[],
    )
    parser.option("--skip COLUMN", "leave this out", action="append", default=[])
    parser.option("--label LABEL", "give the rows this `source`, and so a tab of their own")
    parser.option("--group COLUMN", "make one page of the rows that share its value")
    parser.option("--table NAME", "a workbook's sheet, or a SQLite file's table")
    parser.option("--sql QUERY", "take the rows of this SELECT, from a SQLite file")
    parser.option("--name NAME", "the rows to replace (default: the file's name)")
    parser.option("--encoding NAME", "of a file that is neither UTF-8 nor has a BOM")
    parser.option("--decimal MARK", ". or , where the numbers leave it open")
    parser.option("--dates ORDER", "dmy or mdy, where the dates leave it open")
    parser.flag("--all-rows", help="also take the rows that say that they are not public")
    parser.flag("--overwrite", help="let unchanged rows undo a later PUT, push or removal")
    parser.flag("--force", help="remove, blank or open rows even if they are a large share")
    parser.add_json("print the result as JSON")


def _role_in_words(column: Column) -> str:
    role = _ROLES.get(column.role, column.role).format(column.field)
    return f"{role} ({column.note})" if column.note else role


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def changes_in_words(changes: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in changes.items() if count) or "no change"


def _summary(report: RecordsReport) -> Iterator[str]:
    rows = counted(report.rows, "row")
    if report.variants:
        rows += f", of which {report.variants:,} are further variants"
    yield f"\n{report.name} has {rows}: {changes_in_words(report.changes())}."
    if report.left_out:
        rows = counted(sum(report.left_out.values()), "row")
        causes = _some([f"{cause} ({count:,})" for cause, count in report.left_out.items()])
        yield f"Left out {rows} as not public: {causes}. --all-rows takes them too."
    if withheld := [column.name for column in report.columns if column.role == "withheld"]:
        yield (
            f"Withheld {counted(len(withheld), 'column')}: {_some(withheld)}. "
            f"To publish one, give --field or --text, as in --field {shlex.quote(withheld[0])}."
        )
    if report.kept:
        yield (
            f"Kept what a PUT, a push or a removal did to {counted(report.kept, 'unchanged row')}. "
            "--overwrite undoes that."
        )
    yield from map(str, report.closed)


def run(index: Index, args: Namespace) -> int:
    with console.progress_bar(args) as progress:
        rows = sys.stdin.buffer if args.file == "-" else args.file
        report = index.records(
            rows, progress=progress, **{option: vars(args)[option] for option in _OPTIONS}
        )
    console.table(
        args,
        [(column.name, _role_in_words(column)) for column in report.columns],
        ("column", "became"),
    )
    console.done(args, "\n".join(_summary(report)), **vars(report))
    for problem in report.problems:
        console.warn(args, problem)
    console.warnings(args, report.warnings)
    return int(not report.ok)
