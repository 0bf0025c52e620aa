"""Saves an operator's change in crawl.db, and shows it to searches through overlay.db."""

from collections.abc import Iterator
from contextlib import contextmanager

from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import IndexUnavailable
from searchkit.index.overlay_writer import sync_overlay


class NotShown(IndexUnavailable):
    """A change is stored, but has not reached the searches."""


@contextmanager
def changing(db: CrawlDb) -> Iterator[None]:
    """Run the block as one transaction, then update the overlay, so that searches see it."""
    with db.writing():
        yield
    try:
        sync_overlay(db)
    except IndexUnavailable as error:
        cure = "searches will see it only after `index` or `status`"
        raise NotShown(f"the change is saved, but {error.cause}", cure) from None
