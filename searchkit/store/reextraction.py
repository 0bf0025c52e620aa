"""Extracts stored originals again when their reader or its configuration has changed."""

from collections import deque
from collections.abc import Callable, Iterator

from searchkit.config.spider import SpiderConfig
from searchkit.extract.format import Original
from searchkit.extract.registry import type_of
from searchkit.logs import Log
from searchkit.storage import locks
from searchkit.store import originals
from searchkit.store.database import CrawlDb
from searchkit.store.extraction import Extraction
from searchkit.store.pages import Pages
from searchkit.workers import Workers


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
    outdated = originals.outdated_versions(db, extraction.is_current)
    if not outdated:
        return
    log, pages = Log(db.folder.logs, f"{db.folder.name}_spider"), Pages(db)
    on_their_way: deque[tuple[int, str]] = deque()  # each version with its digest

    def files() -> Iterator[Original]:
        for done, content in enumerate(outdated, 1):
            if should_stop():
                return
            stored = originals.original_of(db, content)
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
                        pages.replace_version(content, result.version._replace(digest=digest))


def _matches_limits(extraction: Extraction, original: Original) -> bool:
    """Return True if a fetch under today's limits would give the same bytes."""
    limit, can_cut = extraction.size_rule(type_of(original))
    if original.is_cut:
        return can_cut and len(original.body) == limit
    return len(original.body) <= limit and bool(limit)
