"""Gives the published passages their vectors: first each page's opening, then the rest."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from searchkit.index.conditions import AllOf
from searchkit.index.vectors import text_stamp
from searchkit.index.view import IndexView
from searchkit.store.database import CrawlDb
from searchkit.store.embedding import stored
from searchkit.store.embedding.arrays import as_stored
from searchkit.store.embedding.model import Model
from searchkit.store.embedding.table import Table, make_table, only_said_in, with_words_of
from searchkit.store.embedding.texts import MOST_PASSAGES, digest_of, texts_of
from searchkit.store.embedding.vector_file import published_table, write_vectors

AT_ONCE = 256  # passages, which is all that a kill can cost

Batch = dict[tuple[int, int], tuple[list[str], list[str]]]  # texts and headings, by page and stamp


class Embedding:
    def __init__(self, db: CrawlDb, index: IndexView, choice: stored.Choice) -> None:
        self.db, self.index, self.choice = db, index, choice
        self.count = 0  # of the passages that this run embedded
        finished = stored.finished_pages(db)
        self._pages: dict[int, int] = {}  # by document
        self.due: list[int] = []
        self._changes = 0  # the passages of those
        for document in index.documents(index.select(AllOf([index.published_here()]))):
            self._pages[document.id] = document.page
            if finished.pop(document.page, None) != text_stamp(document):
                self.due.append(document.id)
                self._changes += min(document.passages, MOST_PASSAGES)
        self.has_changed = bool(self.due or finished)

    @cached_property
    def _model(self) -> Model:
        return Model(os.path.join(self.db.folder.models, self.choice.identity))

    def run(
        self, progress: Callable[[str, int, int], None], should_stop: Callable[[], bool]
    ) -> bool:
        """Return False if it was stopped."""
        progress("embedding words", 0, len(self.due))
        table = self._table()
        for stage, most in (("embedding openings", 1), ("embedding", MOST_PASSAGES)):
            # A few pages are done sooner than the file is written once more.
            if most == 1 and len(self.due) < AT_ONCE:
                continue
            before, batch = self.count, Batch()
            for done, document in enumerate(self.index.documents(self.due), 1):
                batch[document.page, text_stamp(document)] = texts_of(document, most)
                if sum(len(texts) for texts, _ in batch.values()) >= AT_ONCE or done == len(
                    self.due
                ):
                    self._store(batch, is_finished=most > 1)
                    batch = {}
                    progress(stage, done, len(self.due))
                    if should_stop():
                        return False
            if most == 1 and (self.count > before or not os.path.exists(self.db.folder.vectors)):
                self._write(table)
        stored.keep_only(self.db, self._pages.values())
        self._write(table)
        return True

    def publish_stored(self) -> None:
        """Publish the vectors that there are, and no word of a page that has gone."""
        if table := published_table(self.db.folder, self.choice.identity):
            self._write(only_said_in(table, self._texts(self._pages)))
        else:
            self._write(self._table())

    def _texts(self, documents: Iterable[int]) -> Iterator[str]:
        for document in self.index.documents(documents):
            yield from texts_of(document)[0]

    def _table(self) -> Table:
        """Making one reads the whole site, so small changes only add their words."""
        table = published_table(self.db.folder, self.choice.identity)
        if table and self._changes <= table.changes_left:
            table.changes_left -= self._changes
            return with_words_of(table, self._model, self._texts(self.due)) if self.due else table
        model, languages = self._model, self.index.languages()
        return make_table(model, lambda: self._texts(self._pages), languages, model.queries)

    def _store(self, batch: Batch, is_finished: bool) -> None:
        texts = {digest_of(text): text for page in batch.values() for some in page for text in some}
        new = {digest: text for digest, text in texts.items() if not stored.vector(self.db, digest)}
        vectors = as_stored(self._model.passages(list(new.values()))) if new else []
        pages = (
            (page, stamp, [*map(digest_of, passages)], [*map(digest_of, headings)])
            for (page, stamp), (passages, headings) in batch.items()
        )
        stored.store(self.db, zip(new, vectors, strict=True), pages, is_finished)
        passages = {text for passages, _ in batch.values() for text in passages}
        self.count += len(passages.intersection(new.values()))

    def _write(self, table: Table) -> None:
        publisher = self.index.published_here().publisher
        pages, model = stored.by_page(self.db), self.choice.identity
        write_vectors(self.db.folder, pages, table, model=model, publisher=publisher)
