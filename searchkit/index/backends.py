"""Opens the backend that storage.cnf names."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from searchkit.config.storage import read_storage
from searchkit.index.interfaces import Shelf, Target
from searchkit.index.sqlite.reader import SearchDb
from searchkit.index.sqlite.store import FileShelf
from searchkit.index.sqlite.writer import SqliteTarget
from searchkit.layout import IndexFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from searchkit.index.interfaces import Backend


def open_backend(folder: IndexFolder) -> Backend:
    config = read_storage(folder)
    if not config.nodes:
        return SearchDb(folder)
    from searchkit.index.opensearch.reader import ClusterIndex

    return ClusterIndex(folder, config)


@contextmanager
def shelf_of(folder: IndexFolder) -> Iterator[Shelf]:
    config = read_storage(folder)
    if not config.nodes:
        yield FileShelf(folder)
        return
    from searchkit.index.opensearch.store import ClusterShelf

    with closing(ClusterShelf(folder, config)) as shelf:
        yield shelf


def is_published(folder: IndexFolder) -> bool:
    """Told without the network. A host that only serves a cluster takes it on trust."""
    if read_storage(folder).nodes:
        return os.path.isdir(folder.ledgers) or not os.path.exists(folder.crawl_db)
    return os.path.lexists(folder.search_db)


@contextmanager
def open_writer(folder: IndexFolder, take_over: bool) -> Iterator[Target]:
    config = read_storage(folder)
    if not config.nodes:
        yield SqliteTarget(folder)
        return
    from searchkit.index.opensearch.store import ClusterShelf
    from searchkit.index.opensearch.writer import ClusterTarget

    with closing(ClusterShelf(folder, config)) as shelf, ExitStack() as stack:
        yield ClusterTarget(shelf, stack, take_over)
