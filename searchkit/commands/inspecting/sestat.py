"""Show what visitors searched for, and how that changed against the period before.

Only searches through the web count. Days are in UTC.
"""

from argparse import Namespace

from searchkit.admin.reports import queries, spreadsheet
from searchkit.commands import console
from searchkit.commands.options import Parser, whole
from searchkit.search.searcher import Searcher

WIDEST = 60
_LISTS = {
    "requests": "top requests",
    "words": "top words",
    "risers": "words that gained",
    "fallers": "words that lost",
    "not_found": "requests that found nothing",
}


def configure(parser: Parser) -> None:
    parser.add_index_name()
    add = parser.add_argument
    add(
        "--days",
        type=whole(1, queries.LONGEST_PERIOD),
        default=30,
        metavar="N",
        help="the period's length (default: 30)",
    )
    add("--from", dest="first", metavar="DATE", help="its first day, like 2026-01-01")
    add("--to", dest="last", metavar="DATE", help="its last day (default: today)")
    add("--limit", type=whole(1), default=20, metavar="N", help="rows in each list (default: 20)")
    parser.flag("--csv", help="print CSV")
    parser.add_json("print one JSON object")


def run(args: Namespace) -> int:
    start, end = queries.period(args.days, args.first, args.last)
    with Searcher(args.folder) as searcher:
        found = queries.query_statistics(
            args.folder, start, end, args.limit, searcher.lexicon.stop_words
        )
    if args.csv:
        print(spreadsheet.as_csv(queries.query_rows(found), queries.QUERY_COLUMNS), end="")
    elif args.json:
        console.print_json(found)
    else:
        console.say(
            args,
            f"Searches from {start} to {end}: {found['searches']:,}, of which {found['misses']:,} "
            f"found nothing. In the period before: {found['searches_before']:,}.",
        )
        for name, title in _LISTS.items():
            if rows := found[name]:
                console.say(args, "")
                cells = [list(map(_shortened, row.values())) for row in rows]
                console.table(args, cells, [title, *list(rows[0])[1:]])
    return 0 if found["searches"] else 1


def _shortened(cell: object) -> object:
    return cell[: WIDEST - 1] + "…" if isinstance(cell, str) and len(cell) > WIDEST else cell
