"""List the published documents, or show one."""

import os
from argparse import Namespace
from collections import Counter
from typing import Any

from searchkit.admin import lookup
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.crawl.db import inventory
from searchkit.crawl.db.database import CrawlDb
from searchkit.index.documents import Listing
from searchkit.index.postings import STRONGEST
from searchkit.logs import iso_time
from searchkit.search import filters
from searchkit.search.excerpt.highlights import Marker
from searchkit.search.excerpt.snippets import excerpt
from searchkit.search.searcher import Searcher
from searchkit.text.analysis import words_of

MOST_WORDS = 15


def configure(parser: Parser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.add_json()


def run(args: Namespace) -> int:
    with Searcher(args.folder) as searcher:
        if args.url is None:
            shown = map(_facts, searcher.listings())
            return console.listing(args, shown, "url", "title", "size", "modified")
        facts = _details(searcher, lookup.document(searcher, args.url))
    if args.json:
        console.print_json(facts)
        return 0
    rows = []
    for name, value in facts.items():
        if isinstance(value, dict):
            value = ", ".join(f"{word} ({count})" for word, count in value.items())
        lines = [len(value), *value] if isinstance(value, list) else [value]
        rows += [
            (name.replace("_", " ") * (not at), str(line))
            for at, line in enumerate(lines)
            if line is not None
        ]
    console.table(args, rows)
    return 0


def _facts(listing: Listing) -> dict[str, Any]:
    return {
        "url": listing.url,
        "title": listing.title,
        "type": listing.type,
        "language": listing.language or None,
        "size": listing.size,
        "modified": None if listing.modified is None else iso_time(listing.modified),
        "fetched": iso_time(listing.fetched),
    }


def _details(searcher: Searcher, listing: Listing) -> dict[str, Any]:
    db = searcher.db
    record = next(db.records([listing.id]))
    words = Counter(word for piece in record.text.split() for word in words_of(piece))
    telling = Counter({w: n for w, n in words.items() if w not in searcher.lexicon.stop_words})
    marker = Marker(searcher.concepts("", "any"), record.stemmer)
    linking = filters.linking_to(db, listing.url) - searcher.hidden
    _, popularity = db.strengths([], {listing.id})
    links_out = None
    if os.access(db.folder.crawl_db, os.R_OK):  # a second web host has only the published index
        with CrawlDb(db.folder) as crawled:
            links_out = inventory.links_out(crawled, listing.url)
    return _facts(listing) | {
        "summary": excerpt(marker, record.layout(), record.blocks(), None),
        "words": words.total(),
        "top_words": dict(telling.most_common(MOST_WORDS)),
        "bonus": searcher.bonuses.get(listing.id, 0),
        "popularity": round(popularity[listing.id] / STRONGEST, 3),
        "also_at": db.aliases_of(listing.url),
        "links_in": [each.url for each in db.listings(linking)],
        "links_out": links_out,
    }
