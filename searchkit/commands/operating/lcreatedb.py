"""Make an empty index, with commented samples of its configuration files.

Files that are already there stay as they are.
"""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser


def configure(parser: Parser) -> None:
    parser.add_index_name()


def run(index: Index, args: Namespace) -> int:
    index.create()
    next_step = f"Name sites in its sets.cnf, then run: crawl --index {index.name}"
    console.say(args, f"Made {index.path}.\n{next_step}")
    return 0
