"""Publishes what has been crawled, and goes back to what was published before."""

from contextlib import suppress
from functools import partial

from searchkit.admin import erasing
from searchkit.admin.semantic import setting as semantic
from searchkit.admin.updating import Progress
from searchkit.config.pages import read_pages_config
from searchkit.config.spider import read_spider_config
from searchkit.crawl.db import removals
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.reextraction import reextract
from searchkit.errors import ConfigError
from searchkit.index import backends, pause
from searchkit.index.publish import Publication, publish
from searchkit.layout import IndexFolder
from searchkit.logs import Log
from searchkit.storage import locks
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
            publication = erasing.rebuild_alone(db, jobs, indexing, take_over=rebuild)
        else:
            publication = publish(db, rebuild, jobs, indexing, take_over=rebuild)
        pause.resume(folder)
        publication.embedded = semantic.embed(db, progress)
    with suppress(ConfigError):  # which searches and `status` report
        erasing.expire_queries(folder)
    return publication


def roll_back(folder: IndexFolder) -> None:
    """Publish the generation before the live one, and pause publishing."""
    if not (folder.holds_pages() and backends.is_published(folder)):
        raise folder.missing()
    with locks.publish_lock(folder), backends.open_store(folder) as store:
        store.roll_back()
