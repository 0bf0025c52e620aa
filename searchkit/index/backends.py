"""Opens the backend that storage.cnf names: for reading, for writing or for administration.

Each part is imported when it is opened, since a CGI search needs only the SQLite reader.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from searchkit.config.storage import read_storage
from searchkit.index.interfaces import IndexReader, IndexStore
from searchkit.index.sqlite.reader import SqliteReader
from searchkit.layout import IndexFolder
from searchkit.lazy import TYPE_CHECKING

if TYPE_CHECKING:
    from searchkit.index.feed import IndexWriter


def open_reader(folder: IndexFolder) -> IndexReader:
    config = read_storage(folder)
    if not config.nodes:
        return SqliteReader(folder)
    from searchkit.index.opensearch.reader import ClusterReader

    return ClusterReader(folder, config)


@contextmanager
def open_store(folder: IndexFolder) -> Iterator[IndexStore]:
    config = read_storage(folder)
    if not config.nodes:
        from searchkit.index.sqlite.store import SqliteStore

        yield SqliteStore(folder)
        return
    from searchkit.index.opensearch.store import ClusterStore

    with closing(ClusterStore(folder, config)) as store:
        yield store


@contextmanager
def open_writer(folder: IndexFolder, take_over: bool) -> Iterator[IndexWriter]:
    """Yield the backend's writer. A publish to OpenSearch ends by deleting local generations.

    `take_over` lets it replace what another folder has published under the same name.
    """
    config = read_storage(folder)
    if not config.nodes:
        from searchkit.index.sqlite.writer import SqliteWriter

        yield SqliteWriter(folder)
        return
    from searchkit.index.opensearch.store import ClusterStore
    from searchkit.index.opensearch.writer import ClusterWriter
    from searchkit.index.sqlite import generations

    with closing(ClusterStore(folder, config)) as store, ExitStack() as stack:
        yield ClusterWriter(store, stack, take_over)
    generations.drop_all(folder)


def is_published(folder: IndexFolder) -> bool:
    """Return True if the index seems to be published, without using the network.

    A host that only serves searches from a cluster assumes that it is.
    """
    if read_storage(folder).nodes:
        return os.path.isdir(folder.manifests) or not os.path.exists(folder.crawl_db)
    return os.path.lexists(folder.search_db)
