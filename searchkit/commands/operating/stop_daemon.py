"""Stop the `vagabond_daemon` of this index, and wait until it has. Exits 1 if none runs."""

from argparse import Namespace

from searchkit.commands import stopping
from searchkit.commands.options import Parser
from searchkit.storage import locks


def configure(parser: Parser) -> None:
    parser.add_index_name()


def run(args: Namespace) -> int:
    return stopping.stop(args, locks.DAEMON_LOCK, "daemon")
