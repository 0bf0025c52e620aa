"""The report on what an index stores."""

import os
from pathlib import Path

from searchkit.crawl.db import maintenance, sources
from searchkit.crawl.db.database import CrawlDb


def size_of(path: str) -> int:
    files = Path(path).rglob("*") if os.path.isdir(path) else [Path(path)]
    return sum(each.stat().st_size for each in files if each.is_file())


def statistics(db: CrawlDb) -> dict[str, object]:
    folder = db.folder
    sizes = {
        "crawl_db": folder.crawl_db,
        "search_db": folder.search_db,
        "generations": folder.generations,
        "ledgers": folder.manifests,
        "web": folder.web,
    }
    claimants = [
        f"{each.kind} {each.address}" for each in sources.stored(db) if each.kind != sources.DAEMON
    ]
    return {
        **maintenance.counts(db),
        **{f"{name}_bytes": size_of(path) for name, path in sizes.items()},
        "sources": claimants,
    }
