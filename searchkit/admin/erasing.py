"""Takes off the disk what must not be kept: removed pages' text, and queries past their time."""

from searchkit.admin.visitors import query_log, response_cache
from searchkit.config.searchd import read_search_config
from searchkit.crawl.db import removals
from searchkit.crawl.db.database import CrawlDb
from searchkit.index import backends
from searchkit.index.build.job import Progress
from searchkit.index.publish import Publication, publish
from searchkit.layout import IndexFolder
from searchkit.storage import locks


def rebuild_alone(
    db: CrawlDb, jobs: int = 0, progress: Progress = lambda *_: None, take_over: bool = False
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


def expire_queries(folder: IndexFolder) -> None:
    """Delete the queries that are past RequestLogDays, from the log and from the cache."""
    days = read_search_config(folder).query_log_days
    query_log.expire(folder, days, trusts_clock=True)
    response_cache.expire(folder, days * query_log.DAY)
