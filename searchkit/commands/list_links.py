"""Print a page's links as absolute URLs, one a line."""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL", help="a web address or a file")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    links = index.list_links(args.url)
    for link in links:
        console.say(args, link.url)
        if args.json:
            console.print_json(link)
    return 0 if links else 1
