"""List the sponsored results, or those of one word, with the odds of each."""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("word", nargs="?", metavar="WORD")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    found = index.commercials(args.word)
    return console.print_rows(args, found, "word", "price", "odds", "owner", "html")
