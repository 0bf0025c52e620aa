"""Damaged data can raise any error at all, so an unexpected one is a reason to look for it."""

import os
from contextlib import suppress

from searchkit.errors import SearchkitError
from searchkit.layout import IndexFolder
from searchkit.store import generations, maintenance
from searchkit.store.crawl_db import damaged_crawl
from searchkit.store.search_db import damaged


def in_search(folder: IndexFolder) -> SearchkitError | None:
    with suppress(OSError):
        if not generations.is_intact(folder):
            return damaged(folder, "its checksum is wrong")
    return None


def in_crawl(folder: IndexFolder) -> SearchkitError | None:
    if os.access(folder.crawl_db, os.W_OK):
        with suppress(SearchkitError):
            if fault := maintenance.fault_of_crawl(folder.crawl_db):
                return damaged_crawl(folder, fault)
    return None
