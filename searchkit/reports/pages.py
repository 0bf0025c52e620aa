"""Describes the published pages, with the text of each that is kept, and what is cut and why."""

import os
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

from searchkit.config.spider import read_spider_config
from searchkit.extract.document import Document
from searchkit.extract.media_types import HTML_TYPES
from searchkit.index.build import listings
from searchkit.index.conditions import Among
from searchkit.index.documents import DocumentHeader, StoredDocument
from searchkit.index.interfaces import POPULARITY, Formula
from searchkit.logs import as_datetime
from searchkit.reports import lookup
from searchkit.search import matching
from searchkit.search.excerpt.presenting import Presenter
from searchkit.search.query.terms import QueryTerms
from searchkit.search.reading import Readings
from searchkit.search.searcher import Searcher
from searchkit.store import inventory, originals
from searchkit.store.accepted import AcceptedDocuments
from searchkit.store.database import CrawlDb
from searchkit.store.extraction import Extraction
from searchkit.text.analysis import words_of

MOST_WORDS = 15
BOILERPLATE = "repeated across the site"
REPEATED = "repeats a page that it links to"


@dataclass(frozen=True)
class TextBlock:
    """A paragraph, a heading or the like. `cut` says why it is not searched, if it is not."""

    text: str
    cut: str = ""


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
    text: list[TextBlock]  # on such a host, only what was kept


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
    readings = Readings(QueryTerms(searcher.lexicon, []))
    readings.load([document.id])
    linking = index.select(matching.linking_to(index, document.url))
    [(*_, slots)] = index.scored(index.select(Among([document.id])), Formula([], [0, 0, 1]))
    links_out, text = None, _published_text(document)
    if os.access(index.folder.crawl_db, os.R_OK):
        with CrawlDb(index.folder) as crawled:
            links_out = inventory.links_out(crawled, document.url)
            text = _text_of(crawled, document)
    return PageDetails(
        **vars(info_of(document)),
        summary=Presenter(readings).result(document.id, 0).snippet,
        words=words.total(),
        top_words=dict(content_words.most_common(MOST_WORDS)),
        bonus=searcher.index.bonuses.get(document.id, 0),
        popularity=round(slots[POPULARITY], 3),
        also_at=document.aliases(),
        links_in=[document.address for document in index.documents(linking)],
        links_out=links_out,
        text=text,
    )


def _published_text(published: StoredDocument) -> list[TextBlock]:
    return list(map(TextBlock, published.blocks()[1]))


def _text_of(db: CrawlDb, published: StoredDocument) -> list[TextBlock]:
    """Read the stored original under today's pages.cnf, which `index` may not have applied yet."""
    accepted = AcceptedDocuments(db)
    found = accepted.version_at(published.url)
    if found is None:
        return _published_text(published)
    page = found[0]
    document = stored = Document.unpack(accepted.packed_document(page))
    original = originals.original_of(db, accepted.content_of(page))
    if original and published.type in HTML_TYPES:
        document = Extraction(read_spider_config(db.folder)).read(original[0], lists_cuts=True)
    boilerplate = set(stored.blocks).difference(published.blocks()[1])
    kept = [at for at, text in enumerate(document.blocks) if text not in boilerplate]
    repeats = listings.repeats_in(document, kept, accepted.document(page).listed)
    repeated = repeats.blocks if repeats else set()
    blocks = [(cut.before, 0, TextBlock(cut.text, cut.why)) for cut in document.cuts]
    for at, text in enumerate(document.blocks):
        why = BOILERPLATE if text in boilerplate else REPEATED if at in repeated else ""
        blocks.append((at, 1, TextBlock(text, why)))
    return [block for *_, block in sorted(blocks, key=lambda placed: placed[:2])]
