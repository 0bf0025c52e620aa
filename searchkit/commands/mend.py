"""List the commonest queries that failed, each with the pages that were most likely meant.

A query fails if it finds nothing, if its best result lacks a word, or if nobody clicks a result.
`pin` and `synonyms` mend it.
"""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser, whole


def configure(parser: Parser) -> None:
    parser.option("--days N", "the period's length (default: 30)", type=whole(1), default=30)
    parser.option("--limit N", "how many queries (default: 20)", type=whole(1), default=20)
    parser.option("--dismiss QUERY", "list this query no more")
    parser.option("--recall QUERY", "list a dismissed query again")
    parser.flag("--edits", help="list what was changed in the console instead")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    if query := args.dismiss or args.recall:
        index.dismiss(query, undo=not args.dismiss)
        return console.done(args, "Dismissed." if args.dismiss else "Recalled.", query=query)
    if args.edits:
        return console.print_rows(args, index.edits(), "time", "author", "kind", "subject", "after")
    rows = (
        console.plain(failure)
        | {"likeliest": "".join(remedy.url for remedy in failure.remedies[:1])}
        for failure in index.failures(days=args.days, limit=args.limit)
    )
    return console.print_rows(args, rows, "query", "searches", "clicks", "fault", "likeliest")
