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
from searchkit.index.documents import DocumentHeader
from searchkit.index.postings import MAX_IMPACT
from searchkit.logs import iso_time
from searchkit.search import filters
from searchkit.search.excerpt.highlights import Highlighter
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
            shown = map(_facts, searcher.headers())
            return console.print_rows(args, shown, "url", "title", "size", "modified")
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


def _facts(header: DocumentHeader) -> dict[str, Any]:
    return {
        "url": header.url,
        "title": header.title,
        "type": header.type,
        "language": header.language or None,
        "size": header.size,
        "modified": None if header.modified is None else iso_time(header.modified),
        "fetched": iso_time(header.fetched),
    }


def _details(searcher: Searcher, header: DocumentHeader) -> dict[str, Any]:
    db = searcher.db
    record = next(db.records([header.id]))
    words = Counter(word for piece in record.text.split() for word in words_of(piece))
    telling = Counter({w: n for w, n in words.items() if w not in searcher.lexicon.stop_words})
    highlighter = Highlighter(searcher.query_terms("", "any"), record.stemmer)
    linking = filters.linking_to(db, header.url) - searcher.hidden
    _, popularity = db.impacts([], {header.id})
    links_out = None
    if os.access(db.folder.crawl_db, os.R_OK):  # a second web host has only the published index
        with CrawlDb(db.folder) as crawled:
            links_out = inventory.links_out(crawled, header.url)
    return _facts(header) | {
        "summary": excerpt(highlighter, record.layout(), record.blocks(), None),
        "words": words.total(),
        "top_words": dict(telling.most_common(MOST_WORDS)),
        "bonus": searcher.bonuses.get(header.id, 0),
        "popularity": round(popularity[header.id] / MAX_IMPACT, 3),
        "also_at": db.aliases_of(header.url),
        "links_in": [each.url for each in db.headers(linking)],
        "links_out": links_out,
    }
