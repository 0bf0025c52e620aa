"""Split a log into one file for each code.

They are named LOG.4002, LOG.5404 and so on. Lines with no code go to LOG.other.
"""

from argparse import Namespace
from pathlib import Path

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.reports.log_split import split_log


def configure(parser: Parser) -> None:
    parser.add_argument("log", metavar="LOG")
    parser.option("--out DIR", "where to write (default: beside LOG)")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    log = Path(args.log)
    parts = split_log(log, Path(args.out or log.parent))
    return console.print_rows(args, parts, "code", "lines", "meaning", "file")
