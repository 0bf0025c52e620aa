"""Describes the published pages."""

import os
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

from searchkit.index.conditions import Among
from searchkit.index.documents import DocumentHeader
from searchkit.index.interfaces import POPULARITY, Formula
from searchkit.logs import as_datetime
from searchkit.reports import lookup, page_text
from searchkit.search import matching
from searchkit.search.excerpt.presenting import Presenter
from searchkit.search.query.terms import QueryTerms
from searchkit.search.reading import Reader, Readings
from searchkit.search.searcher import Searcher
from searchkit.store import inventory
from searchkit.store.database import CrawlDb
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
    text: list[page_text.TextBlock]  # on such a host, only what was kept


def info_of(header: DocumentHeader) -> PageInfo:
    return PageInfo(
        url=header.address,
        title=header.title,
        type=header.type,
        language=header.main_language or None,
        size=header.size,
        modified=as_datetime(header.modified),
        fetched=datetime.fromtimestamp(header.fetched, UTC),
    )


def details_of(searcher: Searcher, typed: str) -> PageDetails:
    index, document = searcher.index, lookup.document(searcher, typed)
    blocks = (block for passage in document.all_passages() for block in passage.blocks)
    words = Counter(word for block in blocks for word in words_of(block))
    content_words = Counter(
        {w: n for w, n in words.items() if w not in searcher.lexicon.stop_words}
    )
    reader = Reader(QueryTerms(searcher.lexicon, []))
    reader.load([document.id])
    linking = index.select(matching.linking_to(index, document.url))
    [(_, _, slots)] = index.scored(index.select(Among([document.id])), Formula([], [0, 0, 1]))
    links_out, text = None, page_text.published_text(document)
    if os.access(index.folder.crawl_db, os.R_OK):
        with CrawlDb(index.folder) as crawled:
            links_out = inventory.links_out(crawled, document.url)
            text = page_text.text_of(crawled, document)
    return PageDetails(
        **vars(info_of(document)),
        summary=Presenter(Readings(reader)).result(document.id, 0).snippet,
        words=words.total(),
        top_words=dict(content_words.most_common(MOST_WORDS)),
        bonus=searcher.index.bonuses.get(document.id, 0),
        popularity=round(slots[POPULARITY], 3),
        also_at=document.aliases(),
        links_in=[document.address for document in index.documents(linking)],
        links_out=links_out,
        text=text,
    )
