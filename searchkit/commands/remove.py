"""Take a page out of the search at once, and erase its stored original.

It leaves results, suggestions, cached copies and cached responses, and so do its copies at other
addresses. The next crawl fetches it again, unless it is blocked. A row stays out until it changes
in its file.
"""

import sys
from argparse import Namespace

from searchkit import Index, UsageError
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.logs import counted


def configure(parser: Parser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.flag(
        "--prefix", help="every page whose address starts with URL; asks first on a terminal"
    )
    parser.flag("--block", help="keep it out of later crawls")
    parser.flag("--unblock", help="let later crawls fetch it again")
    parser.flag("--blocked", help="list the blocks")
    parser.add_without_asking()
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    if bool(args.url) == args.blocked or (args.block and args.unblock):
        cure = "give a URL, with --block or --unblock if you like, or --blocked alone"
        raise UsageError("these options do not go together", cure)
    if args.blocked:
        return console.print_rows(args, index.blocks(), "url", "prefix", "since")
    if args.unblock:
        url = index.unblock(args.url)
        return console.done(args, f"The next crawl may fetch {url}.", url=url, blocked=False)
    if args.prefix and sys.stdin.isatty():
        pages = index.remove(args.url, prefix=True, block=args.block, dry_run=True).removed
        if pages and not console.confirm(args, f"Remove {counted(len(pages), 'page')}?"):
            return 1
    removal = index.remove(args.url, prefix=args.prefix, block=args.block)
    blocked = f", and blocked {removal.url}{'…' if args.prefix else ''}" if args.block else ""
    message = f"Removed {counted(len(removal.removed), 'page')}{blocked}."
    return console.done(args, message, **vars(removal))
