"""Take a page out of the search at once, and erase its stored original.

It leaves results, cached copies and cached responses, and so do its copies at other addresses. Its
words leave the suggestions with the next `index`. The next crawl fetches it again, unless it is
blocked.
"""

import sys
from argparse import Namespace

from searchkit.admin.curation import removal
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.crawl.db import removals
from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import UsageError
from searchkit.logs import iso_time


def configure(parser: Parser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.flag("--prefix", help="every page whose address starts so; asks first on a terminal")
    parser.flag("--block", help="keep it out of later crawls")
    parser.flag("--unblock", help="let later crawls fetch it again")
    parser.flag("--blocked", help="list the blocks")
    parser.add_without_asking()
    parser.add_json()


def run(args: Namespace) -> int:
    if bool(args.url) == args.blocked or (args.block and args.unblock):
        raise UsageError("give a URL, with --block or --unblock if you like", "or --blocked alone")
    with CrawlDb(args.folder) as db:
        if args.blocked:
            rows = (
                {"url": url, "prefix": prefix, "since": iso_time(at)}
                for url, prefix, at in removals.blocks(db)
            )
            return console.print_rows(args, rows, "url", "prefix", "since")
        if args.unblock:
            url = removal.unblock(db, args.url)
            return console.done(args, f"The next crawl may fetch {url}.", url=url, blocked=False)
        url, pages = removal.covered(db, args.url, args.prefix, args.block)
        count = console.counted(len(pages), "page")
        if (
            args.prefix
            and pages
            and sys.stdin.isatty()
            and not console.confirm(args, f"Remove {count}?")
        ):
            return 1
        removal.remove(db, url, pages, args.prefix, args.block)
    blocked = f", and blocked {url}{'…' * args.prefix}" * args.block
    return console.done(
        args, f"Removed {count}{blocked}.", url=url, removed=pages, blocked=args.block
    )
