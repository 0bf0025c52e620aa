"""Publishes a generation of search.db."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from searchkit.crawl.db.accepted import Differences
from searchkit.index.build import site as sites
from searchkit.index.build.analysing import Work, analyse
from searchkit.index.build.batching import BATCH_DOCUMENTS, works
from searchkit.index.build.job import Job, Unsound
from searchkit.index.build.popularity import PageGraph
from searchkit.index.sqlite import generations
from searchkit.index.sqlite.batches import Batch, batch_of
from searchkit.index.sqlite.draft import Draft
from searchkit.index.sqlite.reader import SqliteReader
from searchkit.index.sqlite.store import SqliteStore
from searchkit.layout import IndexFolder
from searchkit.storage import packing


def _batch(work: Work) -> Batch:
    return batch_of(analyse(work))


class SqliteWriter:
    """The `IndexWriter` of the SQLite backend: see index/interfaces.py."""

    is_amending = is_building = False

    def __init__(self, folder: IndexFolder) -> None:
        self.folder = folder
        self.listed_in = folder.search_db
        self.summary: dict[str, Any] | None = None
        if not SqliteStore(folder).fault():
            with SqliteReader(folder) as live:
                self.summary = live.summary

    @contextmanager
    def _draft(self, job: Job, anew: bool) -> Iterator[Draft]:
        with (
            generations.draft(self.folder, not anew, keep_live=bool(self.summary)) as path,
            Draft(path) as draft,
        ):
            yield draft
            draft.set_aliases(job.accepted.aliases())
            draft.finish(job.summarise(draft), compact=anew)

    def build(self, job: Job) -> None:
        with self._draft(job, anew=True) as draft:
            site, pages = sites.survey(job.accepted, job.workers), job.accepted.pages()
            graph = PageGraph(pages)
            _add(job, draft, site, pages, 1, graph.add_listed)
            draft.set_meta(site=site.dumps(), popularity=graph.popularity())

    def amend(self, job: Job, differences: Differences) -> None:
        try:
            with self._draft(job, anew=False) as draft:
                _amend(job, draft, differences.gone, differences.coming)
        except (sqlite3.DatabaseError, packing.Damaged) as error:
            if isinstance(error, sqlite3.OperationalError):
                raise
            raise Unsound from error  # a plain copy has no checksum that would have told


def _amend(job: Job, draft: Draft, gone: Sequence[int], coming: Sequence[int]) -> None:
    site = sites.Site.loads(draft.meta("site"))
    popularity = draft.meta("popularity")
    inherited = {}

    def leaving() -> Iterator[Work]:
        for start in range(0, len(gone), BATCH_DOCUMENTS):
            rows = [draft.stored(each) for each in gone[start : start + BATCH_DOCUMENTS]]
            inherited.update({row[1]: popularity[row[0]] for row in rows})
            yield Work(site.average_length, [], rows)

    for batch in job.workers.map(_batch, leaving()):
        draft.remove(batch)
    _add(job, draft, site, coming, len(popularity), lambda _: None)
    added = bytes(inherited.get(job.accepted.url_of(page), 0) for page in coming)
    draft.set_meta(popularity=popularity + added)


def _add(
    job: Job,
    draft: Draft,
    site: sites.Site,
    pages: Sequence[int],
    first_id: int,
    note_sources: Callable[[str], None],
) -> None:
    done = 0
    for batch in job.workers.map(_batch, works(job.accepted, site, pages, first_id, note_sources)):
        draft.add(batch)
        done += len(batch.documents)
        job.progress(done, len(pages))
