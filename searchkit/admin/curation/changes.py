"""The operator's word on pages and requests: kept in crawl.db, shown to searches in overlay.db."""

from collections.abc import Iterator
from contextlib import contextmanager

from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import IndexUnavailable
from searchkit.index.overlay_writer import sync_overlay


class NotShown(IndexUnavailable):
    """A change is stored, but has not reached the searches."""


@contextmanager
def changing(db: CrawlDb) -> Iterator[None]:
    """One transaction, which searches see when the block has ended."""
    with db.writing():
        yield
    try:
        sync_overlay(db)
    except IndexUnavailable as error:
        cure = "searches will see it only after `index` or `status`"
        raise NotShown(f"the change is saved, but {error.cause}", cure) from None
