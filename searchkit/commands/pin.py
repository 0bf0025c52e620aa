"""Put a page first for a query. With no arguments, list the pins.

A pin matches its query in any case, order and word ending. With --title, the address may be one
that is not indexed.
"""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser, whole
from searchkit.logs import counted


def configure(parser: Parser) -> None:
    parser.add_argument("query", nargs="?", metavar="QUERY")
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.flag("--contains", help="match every query that holds these words")
    parser.option("--title TEXT", "the result's title", default="")
    parser.option("--text TEXT", "its excerpt", default="")
    parser.option("--position N", "its place among the query's pins (default: last)", type=whole(1))
    parser.flag("--remove", help="drop this pin, or with no URL all of the query's")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    if args.remove:
        count = index.unpin(args.query or "", args.url)
        return console.done(args, f"Removed {counted(count, 'pin')}.", removed=count)
    if args.url is None:
        key = "request" if args.json else "query"
        rows = (
            {
                key: pin.query,
                "url": pin.url,
                "contains": pin.contains,
                "title": pin.title,
                "text": pin.text,
            }
            for pin in index.pins(args.query)
        )
        return console.print_rows(args, rows, key, "url", "contains", "title")
    label = {"title": args.title, "text": args.text}
    pin = index.pin(args.query, args.url, contains=args.contains, position=args.position, **label)
    position = [other.url for other in index.pins(pin.query)].index(pin.url) + 1
    message = f"Pinned {pin.url}."
    if position > 1:
        message += (
            f" It follows {counted(position - 1, 'other pin')}; `--position 1` puts it first."
        )
    return console.done(args, message, request=pin.query, url=pin.url, position=position)
