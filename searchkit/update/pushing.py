"""Publishes single pages at once: those that are pushed, and those that IndexNow has queued."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from searchkit import urls
from searchkit.crawl import reasons, start_points
from searchkit.crawl.db import crawl_status
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.fetch.compression import GZIP_START
from searchkit.crawl.pushing import Outcome, Pushing
from searchkit.crawl.run import Crawl, Options
from searchkit.embedding import setting as semantic
from searchkit.extract import media_types
from searchkit.extract.format import Original
from searchkit.index import pause
from searchkit.layout import IndexFolder
from searchkit.update import closing
from searchkit.update.overlay import sync_overlay
from searchkit.update.publishing import publish
from searchkit.visitors import indexnow, web_folder

Content = str | bytes | None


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


def _original(url: str, content: str | bytes, kind: str | None) -> Original:
    body = content.encode(errors="replace") if isinstance(content, str) else content
    if body.startswith(GZIP_START):  # whatever it is said to be, it would be read as garbage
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
        pushing = Pushing(Crawl(db, sync_overlay))
        outcomes.update(pushing.store(files()))
        outcomes.update(pushing.fetch(to_fetch, Options()) if to_fetch else {})
        return published(db, outcomes)


def published(db: CrawlDb, outcomes: dict[str, Outcome]) -> list[Pushed]:
    """Publish what has been stored, and return what became of each address."""
    is_paused = not publish_pushed(db)
    results = [
        Pushed(url, *outcome, closed=_closed(db, url) if outcome[0] == "indexed" else None)
        for url, outcome in outcomes.items()
    ]
    held_back = ("unpublished", "publishing is paused after a rollback")
    return [
        Pushed(result.url, *held_back) if is_paused and result.indexed else result
        for result in results
    ]


def _closed(db: CrawlDb, url: str) -> closing.Closed | None:
    status = crawl_status.final_status(db, url)
    return next(iter(closing.closed_by_default(db, [status.url if status else url])), None)


def publish_pushed(
    db: CrawlDb, progress: Callable[[str, int, int], None] = lambda *_: None, always: bool = False
) -> bool:
    """Return False if publishing is paused. What has closed or been removed is hidden even so."""
    if pause.is_paused(db.folder):
        sync_overlay(db)
        return False
    if publish(db, progress=partial(progress, "indexing"), quickly=True, always=always).published:
        semantic.embed(db)
    return True


def take_queued(crawl: Crawl, should_stop: Callable[[], bool], publishes: bool = True) -> int:
    """Fetch what IndexNow has queued, and return how many addresses were the operator's."""
    batches = indexnow.queued(crawl.db.folder)
    if not batches:
        return 0
    pushing = Pushing(crawl)
    named = {urls.resolve(push, push) for batch in batches.values() for push in batch}
    wanted = [url for url in sorted(filter(None, named)) if pushing.may_be_queued(url)]
    pushing.fetch(wanted, Options(should_stop=should_stop))
    if not should_stop():
        for path in batches:
            web_folder.discard(path)
    if publishes:
        publish_pushed(crawl.db)
    return len(wanted)
