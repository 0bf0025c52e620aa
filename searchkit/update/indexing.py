"""Runs `index`: it reads, publishes, erases what must not be kept, or goes back a generation."""

from contextlib import suppress
from functools import partial

from searchkit.config.pages import read_pages_config
from searchkit.config.searchd import read_search_config
from searchkit.config.spider import read_spider_config
from searchkit.crawl.db import removals
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.reextraction import reextract
from searchkit.embedding import setting as semantic
from searchkit.errors import ConfigError
from searchkit.index import backends, feed, pause
from searchkit.layout import IndexFolder
from searchkit.logs import Log
from searchkit.storage import locks
from searchkit.update.crawling import Progress
from searchkit.update.publishing import Publication, publish
from searchkit.visitors import query_log, response_cache
from searchkit.workers import default_count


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
        indexing = partial(progress, "indexing")
        if removals.has_unpurged(db):
            publication = rebuild_alone(db, jobs, indexing, take_over=rebuild)
        else:
            publication = publish(db, rebuild, jobs, indexing, take_over=rebuild)
        pause.resume(folder)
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


def rebuild_alone(
    db: CrawlDb, jobs: int = 0, progress: feed.Progress = lambda *_: None, take_over: bool = False
) -> Publication:
    """Build the index anew, and delete the earlier ones, which hold what has been removed."""
    removed = removals.last_serial(db)
    publication = publish(db, True, jobs, progress, take_over)
    with locks.publish_lock(db.folder), backends.open_store(db.folder) as store:
        store.drop_earlier()
    response_cache.trim(db.folder, 0)
    with db.writing():
        db.set("purged", removed)
    db.checkpoint()
    return publication


def purge(db: CrawlDb, progress: Progress = lambda *_: None) -> None:
    """Take what has been removed or withheld off the disk. After a rollback, only `index` does."""
    if backends.is_published(db.folder) and not pause.is_paused(db.folder):
        rebuild_alone(db, progress=partial(progress, "indexing"))
        semantic.forget_removed(db)


def expire_queries(folder: IndexFolder) -> None:
    """Delete the queries that are past RequestLogDays, from the log and from the cache."""
    days = read_search_config(folder).query_log_days
    query_log.expire(folder, days, trusts_clock=True)
    response_cache.expire(folder, days * query_log.DAY)
