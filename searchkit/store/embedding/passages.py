"""Gives the published passages their vectors: first each page's opening, then the rest."""

import hashlib
import os
from collections.abc import Callable
from itertools import islice, takewhile

from searchkit.index.conditions import AllOf
from searchkit.index.documents import StoredDocument
from searchkit.index.vector_writer import quantised, write_vectors
from searchkit.index.vectors import text_stamp
from searchkit.index.view import IndexView
from searchkit.store.database import CrawlDb
from searchkit.store.embedding import stored
from searchkit.text.model import Model
from searchkit.text.names import segments

MOST_PASSAGES = 400  # of one page
AT_ONCE = 256  # passages, which is all that a kill can cost
_HEADINGS = "\0"


def _texts_of(document: StoredDocument, most: int) -> list[str]:
    """Return the texts of the first passages. A mark and the heading of each may follow them."""
    title = " ".join(segments(document.title)[:2]) if len(document.title) > 80 else document.title
    texts, headings = [], []
    document.is_withheld = lambda _: True  # a quote must not find its page for every user
    for passage in islice(document.all_passages(), most):
        labels = [
            heading
            for heading in (title, passage.title)
            if heading and heading != passage.blocks[0]
        ]
        texts.append(". ".join([*labels, " ".join(passage.blocks)]))
        headings.append(passage.title or title or texts[0])
    if most > 1:
        texts.append(_HEADINGS)
    return texts + headings if len(set(headings)) > 1 else texts


def _digest_of(text: str) -> bytes:
    if text == _HEADINGS:
        return stored.HEADINGS
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=stored.DIGEST_SIZE).digest()


class Embedding:
    def __init__(self, db: CrawlDb, index: IndexView, choice: stored.Choice) -> None:
        self.db, self.index, self.choice = db, index, choice
        self._model: Model | None = None
        self.count = 0  # of the passages that this run embedded
        finished = stored.finished_pages(db)
        self._pages, self.due = [], []
        for document in index.documents(index.select(AllOf([index.published_here()]))):
            self._pages.append(document.page)
            if finished.pop(document.page, None) != text_stamp(document):
                self.due.append(document.id)
        self.has_changed = bool(self.due or finished)

    def run(
        self, progress: Callable[[str, int, int], None], should_stop: Callable[[], bool]
    ) -> bool:
        """Return False if it was stopped."""
        for stage, most in (("embedding openings", 1), ("embedding", MOST_PASSAGES)):
            # A few pages are done sooner than the file is written once more.
            if most == 1 and len(self.due) < AT_ONCE:
                continue
            before, batch = self.count, {}
            for done, document in enumerate(self.index.documents(self.due), 1):
                batch[document.page, text_stamp(document)] = _texts_of(document, most)
                if sum(map(len, map(set, batch.values()))) >= AT_ONCE or done == len(self.due):
                    self._store(batch, is_finished=most > 1)
                    batch = {}
                    progress(stage, done, len(self.due))
                    if should_stop():
                        return False
            if most == 1 and (self.count > before or not os.path.exists(self.db.folder.vectors)):
                self.write()
        stored.keep_only(self.db, self._pages)
        self.write()
        return True

    def _store(self, batch: dict[tuple[int, int], list[str]], is_finished: bool) -> None:
        texts = {_digest_of(text): text for passages in batch.values() for text in passages}
        texts.pop(stored.HEADINGS, None)
        new = {
            digest: text for digest, text in texts.items() if not stored.has_vector(self.db, digest)
        }
        vectors = []
        if new:
            folder = os.path.join(self.db.folder.models, self.choice.identity)
            self._model = self._model or Model(folder)
            vectors = quantised(self._model.passages(list(new.values())))
        pages = ((*key, list(map(_digest_of, of_page))) for key, of_page in batch.items())
        stored.store(self.db, zip(new, vectors, strict=True), pages, is_finished)
        passages = (
            text for of_page in batch.values() for text in takewhile(_HEADINGS.__ne__, of_page)
        )
        self.count += len(set(passages).intersection(new.values()))

    def write(self) -> None:
        """Publish the vectors that there are."""
        publisher = self.index.published_here().publisher
        pages = stored.by_page(self.db)
        write_vectors(self.db.folder, pages, model=self.choice.identity, publisher=publisher)
