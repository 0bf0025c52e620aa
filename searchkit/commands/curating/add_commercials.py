"""Add sponsored results, from rows of the form word#html#price#owner.

When several match a request, one is drawn, with odds in proportion to price. A row that is there
already gets the new price. The HTML is shown as it is, so take it only from those you trust.
"""

from argparse import Namespace

from searchkit.admin.curation import changes, commercials
from searchkit.admin.curation.commercials import read_rows
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.crawl.db.database import CrawlDb


def configure(parser: Parser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="default: stdin")
    parser.add_json()


def run(args: Namespace) -> int:
    rows = list(read_rows(args.file, priced=True).values())
    with CrawlDb(args.folder) as db, changes.changing(db):
        commercials.add_commercials(db, rows)
    return console.done(args, f"Added {console.counted(len(rows), 'commercial')}.", added=len(rows))
