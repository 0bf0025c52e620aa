"""Publishes a generation: one whole file, or a small file of changes beside the live ones.

A small file takes in the small files before it that are no larger. So there are few of them, and a
page is indexed again only a few times before the next whole file replaces them all.
"""

import json
import sqlite3
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from typing import Any

from searchkit.index import schema
from searchkit.index.build import site as sites
from searchkit.index.build.site import PageGraph
from searchkit.index.conditions import AllOf, At
from searchkit.index.feed import Differences, Feed, Job, Unsound
from searchkit.index.sqlite import generations, segment
from searchkit.index.sqlite.draft import TALLIED, Draft, batch_of
from searchkit.index.sqlite.reader import SqliteReader
from searchkit.index.sqlite.store import SqliteStore
from searchkit.layout import IndexFolder
from searchkit.storage import databases
from searchkit.workers import trim_heap

RUN_DOCUMENTS = 2_000  # fewer runs are quicker to merge


class SqliteWriter:
    is_amending = is_building = False

    def __init__(self, folder: IndexFolder) -> None:
        self.folder = folder
        self.summary: dict[str, Any] | None = None
        if not SqliteStore(folder).fault(quickly=True):
            with SqliteReader(folder) as live:
                self.summary = live.summary

    @contextmanager
    def _live(self) -> Iterator[SqliteReader]:
        try:
            with SqliteReader(self.folder) as live:
                yield live
        except sqlite3.OperationalError:
            raise
        except databases.DAMAGE as error:
            raise Unsound from error  # damage that no checksum was asked about

    def differences(self, feed: Feed) -> Differences:
        gone, coming, changed = array("q"), array("q"), 0
        with self._live() as live:
            urls = feed.changed_since(live.summary.get("position"))
            if urls is None:
                dropped = (url for url in _addresses(live) if not feed.version_at(url))
                urls = chain(feed.addresses(), dropped)
            for url in urls:
                old, new = _version_at(live, url), feed.version_at(url)
                if (old and old[1]) != (new and new[1]):
                    gone.extend(old[:1] if old else ())
                    coming.extend(new[:1] if new else ())
                    changed += bool(old and new)
        return Differences(gone, coming, changed)

    def build(self, job: Job) -> None:
        with (
            generations.draft(self.folder, [], keep_live=bool(self.summary)) as path,
            closing(Draft(path, 0, {})) as draft,
        ):
            site = sites.survey(job.feed, job.workers)
            popularity = _add_all(job, draft, site)
            trim_heap()
            draft.finish(job.summarise(draft.counts_by), popularity, site.dumps())

    def amend(self, job: Job, differences: Differences) -> None:
        with self._live() as live:
            kept, count = live.segments[:], max(len(differences.coming), 1)
            while len(kept) > 1 and len(kept[-1].popularity) <= count:
                count += len(kept.pop().popularity)
            first, gone = kept[-1].end, set(differences.gone)
            dead = gone.union(*(segment.replaced for segment in live.segments[len(kept) :]))
            moving = set(range(first, live.segments[-1].end)) - dead
            leaving = list(live.documents(gone | moving))
            tallies = {
                column: Counter(lengths)
                for column, lengths in json.loads(live.segments[-1].block(segment.TALLIES)).items()
            }
            for column in TALLIED:
                tallies[column].subtract(vars(document)[column] for document in leaving)
            popularity = {document.url: live.popularity[document.id] for document in leaving}
            pages = [
                *(document.page for document in leaving if document.id in moving),
                *differences.coming,
            ]
            pages.sort(key=job.feed.url_of)
            site = sites.Site.loads(kept[0].block(segment.SITE).decode())
            earlier = generations.live_names(self.folder)[: len(kept)]
        if not earlier:  # a plain copy of a file, which no other can name
            raise Unsound
        with (
            generations.draft(self.folder, earlier, keep_live=True) as path,
            closing(Draft(path, first, dict(tallies))) as draft,
        ):
            _add(job, draft, sites.batches(job.feed, site, pages, first, RUN_DOCUMENTS), len(pages))
            draft.finish(
                job.summarise(draft.counts_by),
                bytes(popularity.get(job.feed.url_of(page), 0) for page in pages),
                earlier=earlier,
                replaced=(number for number in dead if number < first),
            )


def _version_at(live: SqliteReader, url: str) -> tuple[int, str] | None:
    """Look a document up by its address, at a cost that hardly grows with the index."""
    found = live.documents(live.select(At([url])))
    return next(((document.id, document.version) for document in found), None)


def _addresses(live: SqliteReader) -> Iterable[str]:
    return live.counts(live.select(AllOf()), schema.ADDRESS)


def _add_all(job: Job, draft: Draft, site: sites.Site) -> bytes:
    """Add every page, and return their popularity."""
    pages = job.feed.pages()
    graph = PageGraph(pages)

    def batches() -> Iterator[list[sites.Order]]:
        for batch in sites.batches(job.feed, site, pages, 1, RUN_DOCUMENTS):
            for _, new, _, _ in batch:
                graph.add(new.links)
            yield batch

    _add(job, draft, batches(), len(pages))
    return graph.popularity()


def _add(job: Job, draft: Draft, batches: Iterable[list[sites.Order]], total: int) -> None:
    if total > RUN_DOCUMENTS:
        job.workers.start()  # before the links are read, of which each worker would keep a copy
    done = 0
    for batch in job.workers.map(batch_of, batches, is_small=sites.is_small):
        draft.add(batch)
        done += batch.tallied.total()
        job.progress(done, total)
