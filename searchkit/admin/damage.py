"""Looks for damage in an index's databases.

Damaged data can raise any error at all, so an unexpected one is a reason to look.
"""

import os
from contextlib import suppress
from dataclasses import dataclass

from searchkit.admin.visitors import proposals_db
from searchkit.crawl.db import maintenance
from searchkit.crawl.db.database import damaged_crawl
from searchkit.errors import Error
from searchkit.index import backends
from searchkit.index.sqlite import generations
from searchkit.index.sqlite.reader import damaged
from searchkit.layout import IndexFolder
from searchkit.storage import databases, versions


def in_search(folder: IndexFolder) -> Error | None:
    """Return an error if the published index fails its checksum."""
    with suppress(OSError):
        if not generations.is_intact(folder):
            return damaged(folder, "its checksum is wrong")
    return None


def in_crawl(folder: IndexFolder) -> Error | None:
    """Return an error if crawl.db is damaged. Only a user who may write to it can tell."""
    if os.access(folder.crawl_db, os.W_OK):
        with suppress(Error):
            if fault := maintenance.fault_of_crawl(folder.crawl_db):
                return damaged_crawl(folder, fault)
    return None


@dataclass(frozen=True)
class FileCheck:
    """The result of checking one database, with what to do if it has a fault."""

    file: str
    fault: str  # empty if the file is sound
    cure: str


def check_files(folder: IndexFolder) -> list[FileCheck]:
    """Read each of the index's databases whole, and return a result for each."""
    if not folder.exists():
        raise folder.missing()
    files = (
        (folder.crawl_db, versions.CRAWL, "restore a backup with `stortool --restore`"),
        (folder.overlay_db, versions.OVERLAY, "`status` makes it anew"),
        (folder.reports_db, versions.REPORTS, "`index --rebuild` makes it anew"),
        (proposals_db.path_of(folder), versions.VISITORS, "remove it; it holds only proposals"),
    )
    found = []
    for path, newest, cure in files:
        if os.path.exists(path):
            is_crawl = path == folder.crawl_db
            fault = (
                maintenance.fault_of_crawl(path) if is_crawl else databases.fault_of(path, newest)
            )
            found.append(FileCheck(os.path.basename(path), fault and f"damaged ({fault})", cure))
    with backends.open_store(folder) as store:
        fault = store.fault()
    return [*found, FileCheck(store.name, fault, "`index --rebuild` makes it anew")]
