"""Extracts stored originals again when their reader or its configuration has changed."""

from collections.abc import Callable
from functools import partial

from searchkit.config.spider import SpiderConfig
from searchkit.crawl import extraction, recording
from searchkit.crawl.db import originals
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.db.pages import Pages
from searchkit.crawl.fetch.fetcher import Response
from searchkit.crawl.tasks import Tasks
from searchkit.extract.format import Original
from searchkit.extract.registry import type_of
from searchkit.logs import Log
from searchkit.storage import locks
from searchkit.workers import Workers

POLL_PERIOD = 0.1


def reextract(
    db: CrawlDb,
    config: SpiderConfig,
    jobs: int,
    progress: Callable[[int, int], None],
    should_stop: Callable[[], bool] = lambda: False,
) -> int:
    """Bring every stored version up to date with no network, and return how many changed.

    A version that cannot be made anew from its original stays, and the next crawl fetches it.
    """
    outdated = originals.outdated_versions(db, partial(recording.is_current_reader, config))
    if not outdated:
        return 0
    log, pages, replaced = Log(db.folder.logs, f"{db.folder.name}_spider"), Pages(db), []

    def store(content: int, url: str, digest: str, response: Response) -> None:
        recording.log_response(log, url, response)
        if response.version:
            response.version.digest = digest  # so that the same bytes still count as unchanged
            pages.begin()
            with db.writing():
                pages.replace_version(content, response.version)
            replaced.append(content)

    with locks.publish_lock(db.folder), Workers(jobs) as workers:
        tasks = Tasks(jobs, workers)
        waiting = outdated[::-1]
        while (waiting or not tasks.idle) and not should_stop():
            if waiting and not tasks.full:
                content = waiting.pop()
                stored = originals.original_of(db, content)
                if stored and _matches_limits(config, stored[0]):
                    original, digest = stored
                    job = partial(extraction.extract, config, Response("ok", original=original))
                    tasks.extract(
                        job, partial(store, content, original.url, digest), len(original.body)
                    )
                progress(len(outdated) - len(waiting), len(outdated))
            elif finish := tasks.next_result(POLL_PERIOD):
                finish()
        tasks.close()
    return len(replaced)


def _matches_limits(config: SpiderConfig, original: Original) -> bool:
    """Return True if a fetch under today's limits would give the same bytes."""
    limit, can_cut = extraction.extractor_of(config).size_rule(type_of(original))
    if original.is_cut:
        return can_cut and len(original.body) == limit
    return len(original.body) <= limit and bool(limit)
