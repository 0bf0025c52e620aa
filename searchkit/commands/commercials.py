"""List the sponsored results, or those of one word, with the odds of each."""

from argparse import Namespace

from searchkit import Index
from searchkit.admin.commercials import read_rows
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.logs import counted


def configure(parser: Parser) -> None:
    parser.add_argument("word", nargs="?", metavar="WORD")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    found = index.commercials(args.word)
    return console.print_rows(args, found, "word", "price", "odds", "owner", "html")


def configure_add_commercials(parser: Parser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="default: stdin")
    parser.add_json()


def run_add_commercials(index: Index, args: Namespace) -> int:
    """Add sponsored results, from rows of the form word#html#price#owner.

    When several match a query, one is drawn, with odds in proportion to price. A row that is there
    already gets the new price. The HTML is shown as it is, so take it only from those you trust.
    """
    rows = read_rows(args.file, priced=True)
    index.add_commercials(rows.values())
    return console.done(args, f"Added {counted(len(rows), 'commercial')}.", added=len(rows))


configure_remove_commercials = configure_add_commercials


def run_remove_commercials(index: Index, args: Namespace) -> int:
    """Remove sponsored results, named by rows of the form word#html#price#owner.

    The price is ignored. Exits 1 if a row matches no sponsored result.
    """
    rows = read_rows(args.file, priced=False)
    unknown = index.remove_commercials(rows.values())
    for line, row in rows.items():
        if any(row is missing for missing in unknown):
            console.warn(args, f"line {line} names no commercial; `commercials` lists them")
    count = len(rows) - len(unknown)
    console.done(args, f"Removed {counted(count, 'commercial')}.", removed=count)
    return 1 if unknown else 0
