"""Creates, measures, compacts, clears and deletes a whole index."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from searchkit.errors import Busy, NotOwn, UsageError
from searchkit.index import backends, pause
from searchkit.layout import PACKAGE, IndexFolder, adopt
from searchkit.storage import locks
from searchkit.storage.files import size_of
from searchkit.store import maintenance, sources
from searchkit.store.database import CrawlDb
from searchkit.store.publishing import publish
from searchkit.visitors import response_cache

SAMPLES = Path(PACKAGE, "config", "samples")


@dataclass(frozen=True)
class Statistics:
    """How many of each thing an index stores, the sizes of its files, and its start points."""

    documents: int
    addresses: int
    stored_versions: int
    links: int
    aliases: int
    bonuses: int
    pins: int
    commercials: int
    blocks: int
    fetched_bytes: int
    crawl_db_bytes: int
    search_db_bytes: int
    generations_bytes: int
    ledgers_bytes: int  # of the folder that holds OpenSearch's manifests
    web_bytes: int
    sources: list[str]


@contextmanager
def exclusive_use(folder: IndexFolder) -> Iterator[None]:
    """Hold the crawl lock for the block. Raise Busy if a crawl or the daemon is running."""
    if holder := locks.holder_of(folder.file(locks.DAEMON_LOCK)):
        raise Busy(f"{holder} is running on index '{folder.name}'", "stop it with `stop_daemon`")
    with locks.crawl_lock(folder, "stortool"):
        yield


def create(folder: IndexFolder) -> None:
    """Make an empty index, with a commented sample of each configuration file that it lacks."""
    if folder.holds_pages():
        raise UsageError(f"index '{folder.name}' exists already", "choose another name")
    with backends.open_store(folder) as store:
        store.check_is_own()
    with CrawlDb(folder, create=True) as db:
        for sample in sorted(SAMPLES.glob("*.cnf")):
            target = Path(folder.file(sample.name))
            if not target.exists():
                target.touch(0o600 if sample.name == "secrets.cnf" else 0o666)
                adopt(target)
                shutil.copyfile(sample, target)
        publish(db, jobs=1)


def compact(db: CrawlDb) -> int:
    """Give unused space back to the disk, and return how many bytes were freed."""
    before = size_of(db.folder.path)
    with locks.crawl_lock(db.folder, "stortool"):
        with locks.publish_lock(db.folder):
            maintenance.compact(db)
        if not pause.is_paused(db.folder):
            publish(db, rebuild=True)
    return max(before - size_of(db.folder.path), 0)


def clear(db: CrawlDb) -> None:
    """Drop all pages and start points, and the earlier generations. Configuration stays."""
    with exclusive_use(db.folder):
        with locks.publish_lock(db.folder), backends.open_store(db.folder) as store:
            store.check_is_own()
            maintenance.clear(db)
            Path(db.folder.vectors).unlink(missing_ok=True)
            maintenance.compact(db)
        publish(db, rebuild=True)
        with locks.publish_lock(db.folder), backends.open_store(db.folder) as store:
            store.drop_earlier()
        pause.resume(db.folder)
        response_cache.trim(db.folder, 0)


def delete(folder: IndexFolder) -> list[str]:
    """Delete the index with all that it has published, and return any warnings."""
    if not folder.exists():
        raise folder.missing()
    warnings = []
    if holder := locks.holder_of(folder.file(locks.SEARCHD_LOCK)):
        raise Busy(f"{holder} serves index '{folder.name}'", "stop it with `searchd -E`")
    with exclusive_use(folder), locks.publish_lock(folder):
        with backends.open_store(folder) as store:
            try:
                store.delete()
            except NotOwn:
                warnings.append(
                    f"the pages of {store.publisher} stay: another folder has published them"
                )
        shutil.rmtree(folder.path)
    return warnings


def statistics(db: CrawlDb) -> Statistics:
    folder = db.folder
    named = (source for source in sources.stored(db) if source.kind != sources.DAEMON)
    return Statistics(
        **maintenance.counts(db),
        crawl_db_bytes=size_of(folder.crawl_db),
        search_db_bytes=size_of(folder.search_db),
        generations_bytes=size_of(folder.generations),
        ledgers_bytes=size_of(folder.manifests),
        web_bytes=size_of(folder.web),
        sources=[f"{source.kind} {source.address}" for source in named],
    )
