"""Set a page's ranking bonus, which survives recrawls and rebuilds.

A thousandth of it is added to the page's score, which otherwise lies between 0 and 1. So 50 is a
nudge, 1000 puts the page first wherever it matches, -1000 last, and 0 removes the bonus.
"""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser, whole


def configure(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL")
    parser.add_argument("bonus", type=whole(-(10**9)), metavar="N")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    given = index.set_bonus(args.url, args.bonus)
    return console.done(args, f"{given.url} has the bonus {given.bonus}.", **vars(given))


def configure_bonus(parser: Parser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.add_json()


def run_bonus(index: Index, args: Namespace) -> int:
    """Show a page's ranking bonus. With no URL, list the pages that have one."""
    if args.url is None:
        return console.print_rows(args, index.bonuses(), "url", "bonus")
    found = index.bonus(args.url)
    return console.done(args, str(found.bonus), **vars(found))
