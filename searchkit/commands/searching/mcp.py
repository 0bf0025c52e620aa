"""Let an assistant search this index: a Model Context Protocol server on stdin and stdout.

It needs the extra `mcp`. Its tools, `search` and `read_page`, change nothing.
"""

from argparse import Namespace
from importlib.util import find_spec

from searchkit import Index
from searchkit.commands.options import Parser
from searchkit.errors import missing_extra


def configure(parser: Parser) -> None:
    reader = parser.add_mutually_exclusive_group()
    reader.add_argument(
        "--as",
        dest="as_user",
        default="",
        metavar="USER",
        help="show what that user may read (default: what a visitor with no login may)",
    )
    reader.add_argument("--all-pages", action="store_true", help="show every page, closed ones too")


def run(index: Index, args: Namespace) -> int:
    if find_spec("mcp") is None:
        raise missing_extra("this command", "mcp")
    from searchkit.commands.searching.mcp_server import server_for

    index.count()  # a missing index is reported before any client waits for an answer
    server_for(index, None if args.all_pages else args.as_user).run("stdio")
    return 0
