"""Set a page's ranking bonus, which survives recrawls and rebuilds.

A thousandth of it is added to the page's score, which otherwise lies between 0 and 1. So 50 is a
nudge, 1000 puts the page first wherever it matches, -1000 last, and 0 removes the bonus.
"""

from argparse import Namespace

from searchkit.admin import lookup
from searchkit.admin.curation import bonuses, changes
from searchkit.commands import console
from searchkit.commands.options import Parser, whole
from searchkit.crawl.db.database import CrawlDb
from searchkit.search.searcher import Searcher


def configure(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL")
    parser.add_argument("bonus", type=whole(-(10**9)), metavar="N")
    parser.add_json()


def run(args: Namespace) -> int:
    with CrawlDb(args.folder) as db:
        with Searcher(args.folder) as searcher:
            header = lookup.document(searcher, args.url)
            lookup.check_is_own(searcher, header)
            url, aliases = header.url, searcher.db.aliases_of(header.url)
        with changes.changing(db):
            bonuses.set_bonus(db, [url, *aliases], args.bonus)
    return console.done(args, f"{url} has the bonus {args.bonus}.", url=url, bonus=args.bonus)
