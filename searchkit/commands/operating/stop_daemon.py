"""Stop the `vagabond_daemon` of this index, and wait until it has ended. Exits 1 if none runs."""

from argparse import Namespace

from searchkit import Index, processes
from searchkit.commands import console
from searchkit.commands.options import Parser


def configure(parser: Parser) -> None:
    parser.add_index_name()


def run(index: Index, args: Namespace) -> int:
    console.say(args, f"Stopped {processes.stop(args.folder, 'daemon')}.")
    return 0
