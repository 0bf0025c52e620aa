"""Remove sponsored results, named by rows of the form word#html#price#owner.

The price is ignored. Exits 1 if some row names none.
"""

from argparse import Namespace

from searchkit.admin.curation import changes, commercials
from searchkit.admin.curation.commercials import read_rows
from searchkit.commands import console
from searchkit.commands.curating import add_commercials
from searchkit.crawl.db.database import CrawlDb

configure = add_commercials.configure


def run(args: Namespace) -> int:
    rows = read_rows(args.file, priced=False)
    with CrawlDb(args.folder) as db, changes.changing(db):
        unknown = [line for line, row in rows.items() if not commercials.remove_commercial(db, row)]
    for line in unknown:
        console.warn(args, f"line {line} names no commercial; `commercials` lists them")
    count = len(rows) - len(unknown)
    console.done(args, f"Removed {console.counted(count, 'commercial')}.", removed=count)
    return 1 if unknown else 0
