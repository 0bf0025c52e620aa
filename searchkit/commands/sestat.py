"""Show what visitors searched for, and how that changed against the period before.

Only searches through the web count. Days are in UTC.
"""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser, whole
from searchkit.reports import queries
from searchkit.reports.export import as_csv

WIDEST = 60
ROWS = 20
_LISTS = {
    "queries": "top queries",
    "words": "top words",
    "risers": "words that gained",
    "fallers": "words that lost",
    "not_found": "queries that found nothing",
    "weak": "queries whose best result lacked a word",
    "clicked": "queries with the most clicks",
    "unclicked": "queries with no click",
}


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.option("--days N", "the period's length (default: 30)", type=whole(1), default=30)
    parser.option("--from DATE", "its first day, like 2026-01-01", dest="first")
    parser.option("--to DATE", "its last day (default: today)", dest="last")
    parser.option("--limit N", "rows in each list (default: 20, and all in CSV)", type=whole(1))
    parser.flag("--csv", help="print CSV")
    parser.flag("--judged", help="print the pins and the clicks as a file for `evaluate`")
    parser.add_json("print one JSON object")


def run(index: Index, args: Namespace) -> int:
    if args.judged:
        print(judged := index.judged(days=args.days, first=args.first, last=args.last), end="")
        return 0 if judged else 1
    limit = args.limit or (10**9 if args.csv else ROWS)
    report = index.queries(days=args.days, first=args.first, last=args.last, limit=limit)
    if args.csv:
        print(as_csv(queries.query_rows(report), queries.QUERY_COLUMNS), end="")
    elif args.json:
        console.print_json(report.to_json())
    else:
        console.say(
            args,
            f"Searches from {report.first} to {report.last}: {report.searches:,}, of which "
            f"{report.misses:,} found nothing. Clicks: {report.clicks:,}. "
            f"Searches in the period before: {report.searches_before:,}.",
        )
        for name, title in _LISTS.items():
            if rows := list(map(vars, getattr(report, name))):
                console.say(args, "")
                cells = [list(map(_shortened, row.values())) for row in rows]
                console.table(args, cells, [title, *list(rows[0])[1:]])
                if len(rows) == limit:
                    console.say(args, f"These are the first {limit}; --limit shows more.")
    return 0 if report.searches else 1


def _shortened(cell: object) -> object:
    return cell[: WIDEST - 1] + "…" if isinstance(cell, str) and len(cell) > WIDEST else cell
