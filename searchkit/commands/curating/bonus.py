"""Show a page's ranking bonus. With no URL, list the pages that have one."""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    if args.url is None:
        return console.print_rows(args, index.bonuses(), "url", "bonus")
    found = index.bonus(args.url)
    return console.done(args, str(found.bonus), **vars(found))
