"""Publishes a generation: one whole file, or a small file of changes beside the live ones.

A small file takes in the small files before it that are no larger. So there are few of them, and a
page is indexed again only a few times before the next whole file replaces them all.
"""

import json
import sqlite3
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from searchkit.crawl.db.accepted import AcceptedDocuments, Differences
from searchkit.errors import Error
from searchkit.index.build import site as sites
from searchkit.index.build.analysing import Work, analyse
from searchkit.index.build.batching import works
from searchkit.index.build.job import Job, Unsound
from searchkit.index.build.popularity import PageGraph
from searchkit.index.sqlite import generations
from searchkit.index.sqlite.batches import Batch, batch_of
from searchkit.index.sqlite.draft import TALLIED, Draft
from searchkit.index.sqlite.postings import MOST_DOCUMENTS
from searchkit.index.sqlite.reader import SqliteReader
from searchkit.index.sqlite.store import SqliteStore
from searchkit.layout import IndexFolder
from searchkit.storage import databases


def _batch(work: Work) -> Batch:
    return batch_of(analyse(work))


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

    def differences(self, accepted: AcceptedDocuments) -> Differences:
        gone, coming, changed = array("q"), array("q"), 0
        with self._live() as live:
            published = _Published(live)
            urls = accepted.changed_since(live.summary.get("journal"))
            if urls is None:
                dropped = (url for url in published.addresses() if not accepted.version_at(url))
                urls = chain(accepted.addresses(), dropped)
            for url in urls:
                old, new = published.version_at(url), accepted.version_at(url)
                if (old and old[1]) != (new and new[1]):
                    gone.extend(old[:1] if old else ())
                    coming.extend(new[:1] if new else ())
                    changed += bool(old and new)
        return Differences(gone, coming, changed)

    def build(self, job: Job) -> None:
        if job.accepted.count * 1.2 >= MOST_DOCUMENTS:
            raise Error("these are too many pages for one SQLite index", "use OpenSearch")
        with (
            generations.draft(self.folder, [], keep_live=bool(self.summary)) as path,
            Draft(path, 1, {}) as draft,
        ):
            site, pages = sites.survey(job.accepted, job.workers), job.accepted.pages()
            graph = PageGraph(pages)
            _add(job, draft, site, pages, 1, graph.add_listed)
            draft.finish(job.summarise(draft), site=site.dumps(), popularity=graph.popularity())

    def amend(self, job: Job, differences: Differences) -> None:
        with self._live() as live:
            kept, count = live.segments[:], max(len(differences.coming), 1)
            while len(kept) > 1 and len(kept[-1].popularity) <= count:
                count += len(kept.pop().popularity)
            first, gone = kept[-1].end, set(differences.gone)
            dead = gone.union(*(each.replaced for each in live.segments[len(kept) :]))
            moving = set(range(first, live.segments[-1].end)) - dead
            leaving = list(live.documents(gone | moving))
            tallies = {
                column: Counter(own)
                for column, own in json.loads(live.segments[-1].meta("tallies")).items()
            }
            for column in TALLIED:
                tallies[column].subtract(vars(each)[column] for each in leaving)
            popularity = {each.url: live.popularity[each.id] for each in leaving}
            pages = [*(each.page for each in leaving if each.id in moving), *differences.coming]
            site = sites.Site.loads(kept[0].meta("site"))
            earlier = generations.live_names(self.folder)[: len(kept)]
        if not earlier:  # a plain copy of a file, which no other can name
            raise Unsound
        with (
            generations.draft(self.folder, earlier, keep_live=True) as path,
            Draft(path, first, dict(tallies)) as draft,
        ):
            _add(job, draft, site, pages, first, lambda _: None)
            draft.finish(
                job.summarise(draft),
                first=first,
                earlier=json.dumps(earlier),
                replaced=array("I", sorted(each for each in dead if each < first)).tobytes(),
                popularity=bytes(popularity.get(job.accepted.url_of(page), 0) for page in pages),
            )


class _Published:
    """Looks up the live documents by address, at a cost that does not grow with the index."""

    def __init__(self, live: SqliteReader) -> None:
        self.connections = [each.connection for each in reversed(live.segments)]
        self.dead = set[int]().union(*(each.replaced for each in live.segments))

    def version_at(self, url: str) -> tuple[int, str] | None:
        query = "SELECT id, version FROM documents WHERE url = ?"
        rows = (row for each in self.connections for row in each.execute(query, [url]))
        return next((row for row in rows if row[0] not in self.dead), None)

    def addresses(self) -> Iterator[str]:
        rows = (
            row
            for each in self.connections
            for row in each.execute("SELECT id, url FROM documents")
        )
        return (url for number, url in rows if number not in self.dead)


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
