"""Remove sponsored results, named by rows of the form word#html#price#owner.

The price is ignored. Exits 1 if a row matches no sponsored result.
"""

from argparse import Namespace

from searchkit import Index
from searchkit.admin.curation.commercials import read_rows
from searchkit.commands import console
from searchkit.commands.curating import add_commercials
from searchkit.logs import counted

configure = add_commercials.configure


def run(index: Index, args: Namespace) -> int:
    rows = read_rows(args.file, priced=False)
    unknown = index.remove_commercials(rows.values())
    for line, row in rows.items():
        if any(row is unknown_id for unknown_id in unknown):
            console.warn(args, f"line {line} names no commercial; `commercials` lists them")
    count = len(rows) - len(unknown)
    console.done(args, f"Removed {counted(count, 'commercial')}.", removed=count)
    return 1 if unknown else 0
