"""What this machine has published, as administration sees it on either backend."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Protocol

from searchkit.config.storage import read_storage
from searchkit.errors import IndexUnavailable
from searchkit.layout import IndexFolder
from searchkit.store import generations, versions
from searchkit.store.search_db import SearchDb


class Shelf(Protocol):
    """Hold the publish lock to change it."""

    backend: str
    name: str  # in a list of files

    @property
    def publisher(self) -> str: ...

    def fault(self) -> str:
        """`missing` or `damaged`; empty if it is sound."""

    def check_is_own(self) -> None:
        """Raises NotOwn."""

    def roll_back(self) -> None:
        """Also pauses publishing."""

    def relink_paused(self) -> None: ...

    def drop_earlier(self) -> None: ...

    def delete(self) -> None:
        """What lies outside the index's folder."""

    def show_overlay(self) -> bool:
        """Brings overlay.db to where searches read it. Tells whether it was not there."""


class FileShelf:
    backend, name, publisher = "sqlite", "search.db", ""

    def __init__(self, folder: IndexFolder) -> None:
        self.folder = folder

    def fault(self) -> str:
        try:
            with SearchDb(self.folder):
                return "" if generations.is_intact(self.folder) else "damaged"
        except versions.NewerFormat:
            raise
        except IndexUnavailable:
            return "damaged" if os.path.exists(self.folder.search_db) else "missing"

    def check_is_own(self) -> None:
        """No other folder can have published here."""

    def roll_back(self) -> None:
        generations.roll_back(self.folder)

    def relink_paused(self) -> None:
        generations.relink_paused(self.folder)

    def drop_earlier(self) -> None:
        generations.drop_earlier(self.folder)

    def delete(self) -> None:
        """It all lies in the folder."""

    def show_overlay(self) -> bool:
        return False


@contextmanager
def shelf_of(folder: IndexFolder) -> Iterator[Shelf]:
    config = read_storage(folder)
    if not config.nodes:
        yield FileShelf(folder)
        return
    from searchkit.store.opensearch.shelf import ClusterShelf

    with closing(ClusterShelf(folder, config)) as shelf:
        yield shelf


def is_published(folder: IndexFolder) -> bool:
    """Told without the network. A host that only serves a cluster takes it on trust."""
    if read_storage(folder).nodes:
        return os.path.isdir(folder.ledgers) or not os.path.exists(folder.crawl_db)
    return os.path.lexists(folder.search_db)
