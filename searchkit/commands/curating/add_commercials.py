"""Add sponsored results, from rows of the form word#html#price#owner.

When several match a query, one is drawn, with odds in proportion to price. A row that is there
already gets the new price. The HTML is shown as it is, so take it only from those you trust.
"""

from argparse import Namespace

from searchkit import Index
from searchkit.admin.curation.commercials import read_rows
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.logs import counted


def configure(parser: Parser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="default: stdin")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    rows = read_rows(args.file, priced=True)
    index.add_commercials(rows.values())
    return console.done(args, f"Added {counted(len(rows), 'commercial')}.", added=len(rows))
