"""Put a page first for a request. With no arguments, list the pins.

The request has to be typed with the same words in the same order; case and accents do not count.
"""

from argparse import Namespace

from searchkit.admin import lookup
from searchkit.admin.curation import changes, pins
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import NotFound, UsageError
from searchkit.search.commercials import pin_key
from searchkit.search.searcher import Searcher


def configure(parser: Parser) -> None:
    parser.add_argument("query", nargs="?", metavar="QUERY")
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.flag("--remove", help="drop this pin, or with no URL all of the request's")
    parser.add_json()


def run(args: Namespace) -> int:
    key = None if args.query is None else pin_key(args.query)
    if key == "" or (args.remove and key is None):
        raise UsageError('name the request, as in: pin "opening hours" https://example.org/visit')
    with CrawlDb(args.folder) as db:
        if key and args.remove:
            with changes.changing(db):
                meant = lookup.meanings_in(db, args.url) if args.url else [None]
                count = sum(pins.unpin(db, key, url) for url in meant)
            if not count:
                raise NotFound("there is no such pin", "`pin` lists them")
            return console.done(args, f"Removed {console.counted(count, 'pin')}.", removed=count)
        if key is None or args.url is None:
            return console.print_rows(args, pins.pins(db, key), "request", "url")
        with Searcher(args.folder) as searcher:
            url = lookup.document(searcher, args.url).url
        with changes.changing(db):
            pins.pin(db, key, args.query, url)
    return console.done(args, f"Pinned {url}.", request=args.query, url=url)
