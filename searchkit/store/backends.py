"""Opens the backend that storage.cnf names."""

from __future__ import annotations

from searchkit.layout import IndexFolder
from searchkit.store.search_db import SearchDb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from searchkit.store.backend import Backend


def open_backend(folder: IndexFolder) -> Backend:
    return SearchDb(folder)
