"""Put a page first for a query. With no arguments, list the pins.

The query has to be typed with the same words in the same order; case and accents do not count.
"""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.logs import counted


def configure(parser: Parser) -> None:
    parser.add_argument("query", nargs="?", metavar="QUERY")
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.flag("--remove", help="drop this pin, or with no URL all of the query's")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    if args.remove:
        count = index.unpin(args.query or "", args.url)
        return console.done(args, f"Removed {counted(count, 'pin')}.", removed=count)
    if args.url is None:
        key = "request" if args.json else "query"
        rows = ({key: pin.query, "url": pin.url} for pin in index.pins(args.query))
        return console.print_rows(args, rows, key, "url")
    pin = index.pin(args.query, args.url)
    return console.done(args, f"Pinned {pin.url}.", request=pin.query, url=pin.url)
