"""Publishes single pages at once. This takes no crawl lock, so it works beside a running crawl."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice

from searchkit.config.sets import read_sets
from searchkit.config.spider import read_spider_config
from searchkit.crawl import start_points
from searchkit.crawl.policy.server_sets import ServerSets
from searchkit.extract import media_types
from searchkit.extract.format import Original
from searchkit.layout import IndexFolder
from searchkit.storage import locks
from searchkit.store import closing, crawl_status, indexing, pushes, reasons, removals, sources
from searchkit.store.database import CrawlDb
from searchkit.store.extraction import Batch, Extraction
from searchkit.store.pushes import Outcome

Content = str | bytes | None
READ_AHEAD = 16  # batches, before other writers are kept waiting


@dataclass(frozen=True)
class Pushed:
    """What became of a pushed address. `reason` is one of those of `why`."""

    url: str
    reason: str
    detail: str = ""
    closed: closing.Closed | None = None  # if a default keeps it from some users
    # Of a row: the columns that were kept out, and those whose cell is not of their type.
    withheld: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    @property
    def indexed(self) -> bool:
        return self.reason == "indexed" or self.reason in reasons.TEXTLESS

    @property
    def why(self) -> str:
        return reasons.explain(self.reason, self.detail)

    @property
    def is_failure(self) -> bool:
        """False if the page was read, or is known to be gone."""
        answered = "not_found noindex not_public empty canonical duplicate unpublished".split()
        return not (self.indexed or self.reason in answered)


class Pusher:
    """Stores the files that are handed over to one index, under its configuration."""

    def __init__(self, db: CrawlDb) -> None:
        self.db, self.config = db, read_spider_config(db.folder)
        self.extraction = Extraction(self.config, makes_gists=False)
        sets = read_sets(db.folder)
        self._rules = ServerSets(start_points.sets_record(sets), sets) if sets.servers else None
        db.execute("PRAGMA synchronous = FULL")  # no crawl could bring a given page back

    def docsets_of(self, url: str) -> str:
        return self._rules.judge(url).docsets if self._rules else ""

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Make all that the block stores one change."""
        with locks.publish_lock(self.db.folder):
            removals.erase_removed(self.db)  # a `remove` that was cut off must not hit these pages
            with self.db.writing():
                yield

    def put(
        self, batches: Iterable[Batch], owner: str = sources.GIVEN
    ) -> Iterator[tuple[str, Outcome]]:
        return pushes.put_given(self.db, self.extraction, batches, owner, self.docsets_of)


def _original(url: str, content: str | bytes, kind: str | None) -> Original:
    body = content.encode(errors="replace") if isinstance(content, str) else content
    if body.startswith(media_types.GZIP_START):  # as any other type, it would be read as garbage
        kind = "application/gzip"
    kind = kind or media_types.type_by_content(body) or media_types.type_by_name(url) or "text/html"
    if isinstance(content, str):
        kind = f"{media_types.media_type(kind)}; charset=utf-8"
    return Original(url, body, kind, modified=int(time.time()))


def push(folder: IndexFolder, pages: Iterable[tuple[str, Content, str | None]]) -> list[Pushed]:
    """Publish pages, each an address with its content and type. One with no content is fetched."""
    to_fetch: list[str] = []
    outcomes: dict[str, Outcome] = {}

    def files() -> Iterable[Original]:
        for typed, content, kind in pages:
            url = start_points.web_address(typed)
            outcomes[url] = ("waiting", "")
            if content is None:
                to_fetch.append(url)
            else:
                yield _original(url, content, kind)

    with CrawlDb(folder, create=True) as db:
        pusher = Pusher(db)
        batches = pusher.extraction.batches(files())
        if first := list(islice(batches, READ_AHEAD)):
            with pusher.changing():
                outcomes.update(pusher.put(chain(first, batches)))
        if to_fetch:
            from searchkit.crawl.run import Crawl  # which loads the HTTP client
            from searchkit.crawl.single_pages import Fetching

            outcomes.update(Fetching(Crawl(db)).fetch(to_fetch))
        return published(db, outcomes)


def published(db: CrawlDb, outcomes: dict[str, Outcome]) -> list[Pushed]:
    """Publish what has been stored, and return what became of each address."""
    is_paused = not indexing.publish_pushed(db)
    may_be_closed = closing.closes_any(db)
    results = []
    for url, (reason, detail) in outcomes.items():
        closed = _closed(db, url) if may_be_closed and reason == "indexed" else None
        result = Pushed(url, reason, detail, closed)
        if is_paused and result.indexed:
            result = Pushed(url, "unpublished", "publishing is paused after a rollback")
        results.append(result)
    return results


def _closed(db: CrawlDb, url: str) -> closing.Closed | None:
    status = crawl_status.final_status(db, url)
    return next(iter(closing.closed_by_default(db, [status.url if status else url])), None)
