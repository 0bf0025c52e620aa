"""Describes the published pages."""

import os
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

from searchkit.admin import lookup
from searchkit.crawl.db import inventory
from searchkit.crawl.db.database import CrawlDb
from searchkit.index.documents import DocumentHeader
from searchkit.index.postings import MAX_IMPACT
from searchkit.logs import as_datetime
from searchkit.search import filters
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.search.excerpt.snippets import excerpt
from searchkit.search.searcher import Searcher
from searchkit.text.analysis import words_of

MOST_WORDS = 15


@dataclass(frozen=True)
class PageInfo:
    """A published page, as a listing shows it."""

    url: str
    title: str
    type: str
    language: str | None
    size: int
    modified: datetime | None
    fetched: datetime


@dataclass(frozen=True)
class PageDetails(PageInfo):
    """A published page with its words, links and ranking signals, as `view URL` shows it."""

    summary: str
    words: int
    top_words: dict[str, int]
    bonus: int
    popularity: float
    also_at: list[str]
    links_in: list[str]
    links_out: list[str] | None  # None on a host that has only the published index


def info_of(header: DocumentHeader) -> PageInfo:
    return PageInfo(
        url=header.url,
        title=header.title,
        type=header.type,
        language=header.language or None,
        size=header.size,
        modified=as_datetime(header.modified),
        fetched=datetime.fromtimestamp(header.fetched, UTC),
    )


def details_of(searcher: Searcher, typed: str) -> PageDetails:
    db, header = searcher.db, lookup.document(searcher, typed)
    document = next(db.documents_with_text([header.id]))
    words = Counter(word for piece in document.text.split() for word in words_of(piece))
    content_words = Counter(
        {w: n for w, n in words.items() if w not in searcher.lexicon.stop_words}
    )
    highlighter = Highlighter(searcher.query_terms("", "any"), document.stemmer)
    linking = filters.linking_to(db, header.url) - searcher.hidden
    _, popularity = db.impacts([], {header.id})
    links_out = None
    if os.access(db.folder.crawl_db, os.R_OK):
        with CrawlDb(db.folder) as crawled:
            links_out = inventory.links_out(crawled, header.url)
    return PageDetails(
        **vars(info_of(header)),
        summary=excerpt(highlighter, document.layout(), document.blocks(), None),
        words=words.total(),
        top_words=dict(content_words.most_common(MOST_WORDS)),
        bonus=searcher.bonuses.get(header.id, 0),
        popularity=round(popularity[header.id] / MAX_IMPACT, 3),
        also_at=db.aliases_of(header.url),
        links_in=[each.url for each in db.headers(linking)],
        links_out=links_out,
    )
