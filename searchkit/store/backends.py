"""Opens the backend that storage.cnf names."""

from __future__ import annotations

from searchkit.config.storage import read_storage
from searchkit.layout import IndexFolder
from searchkit.store.search_db import SearchDb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from searchkit.store.backend import Backend


def open_backend(folder: IndexFolder) -> Backend:
    config = read_storage(folder)
    if not config.nodes:
        return SearchDb(folder)
    from searchkit.store.opensearch.reader import ClusterIndex

    return ClusterIndex(folder, config)
