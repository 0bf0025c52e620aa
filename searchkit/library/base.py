"""What every part of `Index` shares: its folder, its open searcher, and the handling of errors."""

from __future__ import annotations

import os
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar

from searchkit import admin, layout, local_users
from searchkit.errors import Error
from searchkit.layout import IndexFolder
from searchkit.logs import printable
from searchkit.search.searcher import Searcher, SearchService
from searchkit.storage import databases, formats

if TYPE_CHECKING:
    from searchkit.store.database import CrawlDb

Path = str | os.PathLike[str]
Part = TypeVar("Part", bound="IndexBase")
Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


class IndexBase:
    def __init__(self, data: Path | None = None, name: str | None = None) -> None:
        """Name an index. Nothing is opened or made until an operation needs it.

        `data` and `name` have the defaults of the commands' --data and --index.
        """
        folder = layout.data_folder(os.fspath(data) if data else None)
        self._folder = layout.IndexFolder(folder, name or layout.default_index())
        self._service = SearchService(self._folder)
        self._searcher_lock = threading.RLock()
        self._is_upgraded = False

    @property
    def name(self) -> str:
        return self._folder.name

    @property
    def path(self) -> str:
        """The index's own folder, which holds its configuration files."""
        return self._folder.path

    def __repr__(self) -> str:
        return f"Index({self._folder.data!r}, {self.name!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the files that searches keep open. A later call opens them again."""
        with self._searcher_lock:
            self._service.close()

    @contextmanager
    def _searching(self, user: str | None = None) -> Iterator[Searcher]:
        """Lend the searcher of what is published now. It serves one thread at a time."""
        with self._searcher_lock:
            yield self._service.searcher().for_user(user)

    def _upgrade(self) -> None:
        """Upgrade what an earlier release has left, and say so on stderr, before all else."""

        def tell(line: str) -> None:
            print(f"searchkit: {printable(line)}", file=sys.stderr)

        with self._searcher_lock:
            if not self._is_upgraded and _needs_upgrade(self._folder):
                from searchkit.store.upgrading import upgrade

                try:
                    upgrade(self._folder, tell)
                except Error as error:  # the operation may be the one that mends it
                    tell(f"the upgrade is not finished: {error}")
            self._is_upgraded = True

    def _crawl_db(self) -> CrawlDb:
        from searchkit.store.database import CrawlDb

        return CrawlDb(self._folder)

    def _curated_tables(self) -> AbstractContextManager[sqlite3.Connection]:
        from searchkit.store.overlay import curated_tables

        return curated_tables(self._folder)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Raise a failure of the disk or of a database as a `StorageError`."""
        try:
            self._upgrade()
            local_users.keep_out(self._folder)  # a new rule acts with no command of its own
            yield
        except (Error, BrokenPipeError):
            raise
        except Exception as error:
            if fault := admin.damage.storage_fault(error, self._folder):
                raise fault from error
            raise


def operation(
    method: Callable[Concatenate[Part, Arguments], Value],
) -> Callable[Concatenate[Part, Arguments], Value]:
    """Make a method raise searchkit's own errors."""

    @wraps(method)
    def explained(self: Part, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        with self._explaining_errors():
            return method(self, *args, **kwargs)

    return explained


def _needs_upgrade(folder: IndexFolder) -> bool:
    """Return True if this user can upgrade the index. A search asks too, so this imports little."""
    if not os.access(folder.crawl_db, os.W_OK):
        return False
    uri = databases.file_uri(folder.crawl_db, "mode=rw")
    with (
        suppress(*databases.DAMAGE),
        closing(sqlite3.connect(uri, timeout=0.1, uri=True)) as connection,
    ):
        if 0 < formats.of(connection) < formats.CRAWL:
            return True
        marks = {key for (key,) in connection.execute("SELECT key FROM meta WHERE value != ''")}
        return not marks.isdisjoint(("outdated", *formats.UNCONVERTED))
    return False
