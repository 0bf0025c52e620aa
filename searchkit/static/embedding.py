"""Embeds the pages that are exported, and only those, for `static --semantic`."""

import os
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from searchkit.layout import IndexFolder
from searchkit.static.selection import Selection
from searchkit.store.database import CrawlDb
from searchkit.store.embedding import cache, fetching, setting, stored
from searchkit.store.embedding.arrays import Bytes
from searchkit.store.embedding.model import Model
from searchkit.store.embedding.table import Table, make_table
from searchkit.store.embedding.texts import texts_of
from searchkit.store.indexing import Progress

MOST_WORDS = 15_000  # of the site's own; rarer ones find their pages by themselves


@dataclass
class Page:
    positions: list[int]  # at which its passages start
    passages: Bytes
    headings: Bytes  # the distinct ones
    heading_of: list[int]  # each passage's; none if all have the same


@dataclass
class Embedded:
    pages: list[Page]
    table: Table
    new_passages: int


def embed(selection: Selection, model: str | bool, folder: Path, progress: Progress) -> Embedded:
    """`folder` is the cache. Vectors that the index has stored are used as they are."""
    languages = Counter(c for page in selection.headers for c in page.listed_languages or [""])
    texts = [texts_of(document) for document in selection.index.documents(selection.numbers)]
    passages = [text for of_page, _ in texts for text in of_page]
    headings = [list(dict.fromkeys(of_page)) for _, of_page in texts]
    with ExitStack() as stack:
        place, elsewhere = _stored_by(selection.index.folder, model, stack)
        if not place:
            own = IndexFolder(str(folder))
            name = model if isinstance(model, str) else setting.model_for(languages, len(texts))
            place = os.path.join(own.models, setting.installed(own, name).identity)
        known = stack.enter_context(cache.opened(folder, Model(place), elsewhere))
        progress("embedding words", 0, len(texts))
        table = make_table(known.model, lambda: passages, languages, known.queries, MOST_WORDS)
        every = passages + [heading for of_page in headings for heading in of_page]
        vectors = known.passages(every, partial(progress, "embedding"))

    pages, at, heading_at = [], 0, len(passages)
    documents = selection.index.documents(selection.numbers)
    for document, (own_texts, titles), distinct in zip(documents, texts, headings, strict=True):
        end, heading_end = at + len(own_texts), heading_at + len(distinct)
        positions = document.passage_starts()[: len(own_texts)]
        heading_of = list(map(distinct.index, titles))
        pages.append(Page(positions, vectors[at:end], vectors[heading_at:heading_end], heading_of))
        at, heading_at = end, heading_end
    return Embedded(pages, table, len(known.embedded.intersection(passages)))


def _stored_by(index: IndexFolder, model: str | bool, stack: ExitStack) -> tuple[str, cache.Lookup]:
    """Return the folder of the index's model if that is the one wanted, and its vectors."""
    if os.access(index.crawl_db, os.W_OK):
        db = stack.enter_context(CrawlDb(index))
        choice = setting.model_in_use(db)
        if choice and model in (True, choice.name) and fetching.is_sound(index, choice.identity):
            return os.path.join(index.models, choice.identity), partial(stored.vector, db)
    return "", lambda _: b""
