"""Makes the report on what an index stores."""

from dataclasses import dataclass

from searchkit.storage.files import size_of
from searchkit.store import maintenance, sources
from searchkit.store.database import CrawlDb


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
