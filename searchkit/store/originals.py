"""Reads back the stored originals, and extracts them again when their reader has changed."""

import json
from collections import deque
from collections.abc import Callable, Iterator

from searchkit.config.spider import SpiderConfig
from searchkit.extract.format import Original
from searchkit.extract.registry import type_of
from searchkit.logs import Log
from searchkit.storage import locks, packing
from searchkit.store.database import CrawlDb
from searchkit.store.extraction import Extraction
from searchkit.store.pages import Pages
from searchkit.workers import Workers


def outdated_versions(db: CrawlDb, is_current: Callable[[str, int], bool]) -> list[int]:
    """Return the versions whose type and reader are not current, except those of failing pages."""
    query = (
        "SELECT c.id FROM contents c JOIN pages p ON p.id = c.page "
        "WHERE type = ? AND reader = ? AND unfit != 'sitemap' AND failing_since IS NULL"
    )
    outdated = [kind for kind in _kinds(db) if not is_current(*kind)]
    return [row[0] for kind in outdated for row in db.execute(query, kind)]


def _kinds(db: CrawlDb) -> Iterator[tuple[str, int]]:
    """Yield each pair of type and reader. It skips through the index, which DISTINCT would scan."""
    query = (
        "SELECT type, reader FROM contents WHERE unfit != 'sitemap' AND {} ORDER BY reader, type"
    )
    row = db.row(query.format("true"))
    while row:
        yield row[0], row[1]
        same_reader = db.row(query.format("type > ? AND reader = ?"), tuple(row))
        row = same_reader or db.row(query.format("reader > ?"), [row[1]])


def original_of(db: CrawlDb, content: int) -> tuple[Original, str] | None:
    """Return a version's original and its digest; None if it cannot be told how to read it."""
    row = db.row(
        "SELECT url, digest, original, headers FROM contents c JOIN pages p ON p.id = c.page "
        "JOIN bodies b ON b.content = c.id WHERE c.id = ? AND headers IS NOT NULL",
        [content],
    )
    if row is None:
        return None
    body = packing.unpack(row["original"])
    return Original(row["url"], body, **json.loads(row["headers"])), row["digest"]


def headers_of(db: CrawlDb, content: int | None) -> dict[str, object]:
    """Return what a version's server said of it, as fields of `Original`."""
    headers = db.value("SELECT headers FROM bodies WHERE content = ?", [content])
    return dict(json.loads(headers or "{}"))


def reextract(
    db: CrawlDb,
    config: SpiderConfig,
    jobs: int,
    progress: Callable[[int, int], None],
    should_stop: Callable[[], bool] = lambda: False,
) -> None:
    """Bring every stored version up to date, with no network.

    A version that cannot be made anew from its original stays, and the next crawl fetches it.
    """
    extraction = Extraction(config)
    outdated = outdated_versions(db, extraction.is_current)
    if not outdated:
        return
    log, pages = Log(db.folder.logs, f"{db.folder.name}_spider"), Pages(db)
    on_their_way: deque[tuple[int, str]] = deque()  # each version with its digest

    def files() -> Iterator[Original]:
        for done, content in enumerate(outdated, 1):
            if should_stop():
                return
            stored = original_of(db, content)
            if stored and _matches_limits(extraction, stored[0]):
                on_their_way.append((content, stored[1]))
                yield stored[0]
            progress(done, len(outdated))

    with locks.publish_lock(db.folder), Workers(jobs) as workers:
        for addresses, results in extraction.extract_all(extraction.batches(files()), workers):
            pages.begin()
            with db.writing():
                for url, result in zip(addresses, results, strict=True):
                    content, digest = on_their_way.popleft()
                    log.write_outcome(url, result.outcome, result.detail, result.warnings)
                    if result.version:  # the same bytes must still count as unchanged
                        result.version.digest = digest
                        pages.replace_version(content, result.version)


def _matches_limits(extraction: Extraction, original: Original) -> bool:
    """Return True if a fetch under today's limits would give the same bytes."""
    limit, can_cut = extraction.size_rule(type_of(original))
    if original.is_cut:
        return can_cut and len(original.body) == limit
    return len(original.body) <= limit and bool(limit)
