"""Runs `index`: it reads, publishes, erases what must not be kept, or goes back a generation."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from searchkit.config.pages import read_pages_config
from searchkit.config.searchd import read_search_config
from searchkit.config.spider import read_spider_config
from searchkit.errors import ConfigError
from searchkit.index import backends, pause
from searchkit.index.overlay import ROWS_UNDER
from searchkit.layout import IndexFolder
from searchkit.logs import Log
from searchkit.storage import locks
from searchkit.store import changes, removals
from searchkit.store.database import CrawlDb
from searchkit.store.embedding import setting as semantic
from searchkit.store.originals import reextract
from searchkit.store.overlay import sync_overlay
from searchkit.store.publishing import Publication, publish
from searchkit.visitors import query_log, response_cache
from searchkit.workers import default_count

PAUSED = "publishing is paused after a rollback; `index` publishes and ends the pause"
# Called with the stage (such as "crawling" or "indexing"), pages done and pages known.
Progress = Callable[[str, int, int], None]


def unshown(_stage: str, _done: int, _total: int) -> None:
    """Stands in where the caller wants no progress."""


def publish_now(
    folder: IndexFolder,
    rebuild: bool,
    jobs: int | None,
    model: str | bool | None,
    progress: Progress,
) -> Publication:
    """Extract again the pages that need it, publish, end any pause, and embed."""
    jobs = jobs or default_count()
    with CrawlDb(folder) as db:
        read_pages_config(folder)  # `index` is run to apply it, so a mistake there must show
        semantic.choose(db, model)
        try:
            reextract(db, read_spider_config(folder), jobs, partial(progress, "reading"))
        except ConfigError as error:  # the pages as they were read can still be published
            Log(folder.logs, "searchkit").write("bad_configuration", str(error))
        publication = publish(db, rebuild, jobs, partial(progress, "indexing"), take_over=rebuild)
        pause.resume(folder)
        purge(db, progress)
        publication.embedded = semantic.embed(db, progress)
    with suppress(ConfigError):  # which searches and `status` report
        expire_queries(folder)
    return publication


def roll_back(folder: IndexFolder) -> None:
    """Publish the generation before the live one, and pause publishing."""
    if not (folder.holds_pages() and backends.is_published(folder)):
        raise folder.missing()
    with locks.publish_lock(folder), backends.open_store(folder) as store:
        store.roll_back()


def rebuild_alone(db: CrawlDb, progress: Progress = unshown) -> None:
    """Build the index anew, and delete the earlier ones."""
    publish(db, rebuild=True, progress=partial(progress, "indexing"))
    with locks.publish_lock(db.folder), backends.open_store(db.folder) as store:
        store.drop_earlier()


def purge(db: CrawlDb, progress: Progress = unshown) -> bool:
    """Take what has been removed or withheld off the disk.

    Return False if that takes a rebuild, while publishing is paused.
    """
    folder, due = db.folder, removals.unpurged(db)
    if not (due and backends.is_published(folder)):
        return True
    if any(removal.url.startswith(ROWS_UNDER) for removal in due):  # whose rows are hidden so far
        publish_pushed(db, progress)
    with locks.publish_lock(folder), backends.open_store(folder) as store:
        removals.erase_removed(db)
        is_erased = store.erase(due)
    if not is_erased:
        if pause.is_paused(folder):
            return False
        rebuild_alone(db, progress)
    response_cache.trim(folder, 0)
    with db.writing():
        changes.advance(db, changes.PURGE, through=max(removal.serial for removal in due))
    db.checkpoint()
    semantic.forget_removed(db)
    return True


def expire_queries(folder: IndexFolder) -> None:
    """Delete the queries that are past RequestLogDays, from the log and from the cache."""
    days = read_search_config(folder).query_log_days
    query_log.expire(folder, days, trusts_clock=True)
    response_cache.expire(folder, days * query_log.DAY)


def publish_pushed(db: CrawlDb, progress: Progress = unshown, always: bool = False) -> bool:
    """Return False if publishing is paused. What has closed or been removed is hidden even so."""
    if pause.is_paused(db.folder):
        sync_overlay(db)
        return False
    if publish(db, progress=partial(progress, "indexing"), quickly=True, always=always).published:
        semantic.embed(db)
    return True
