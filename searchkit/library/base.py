"""What every part of `Index` shares: its folder, its open searcher, and the handling of errors."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar

from searchkit import layout
from searchkit.admin import upgrading
from searchkit.config.searchd import read_search_config
from searchkit.errors import Error, UsageError
from searchkit.logs import printable
from searchkit.search.searcher import Searcher, refreshed

if TYPE_CHECKING:
    from searchkit.crawl.db.database import CrawlDb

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
        self._searcher: Searcher | None = None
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
            if self._searcher:
                self._searcher.close()
            self._searcher = None

    @contextmanager
    def _searching(self, user: str | None = None) -> Iterator[Searcher]:
        """Lend the searcher of what is published now. It serves one thread at a time."""
        with self._searcher_lock:
            config = read_search_config(self._folder)
            self._searcher = refreshed(self._searcher, self._folder, config)
            yield self._searcher if user is None else self._searcher.for_user(user)

    def _upgrade(self) -> None:
        """Upgrade what an earlier release has left, and say so on stderr, before all else."""

        def tell(line: str) -> None:
            print(f"searchkit: {printable(line)}", file=sys.stderr)

        with self._searcher_lock:
            if not self._is_upgraded and upgrading.is_due(self._folder):
                try:
                    upgrading.upgrade(self._folder, tell)
                except Error as error:  # the operation may be the one that mends it
                    tell(f"the upgrade is not finished: {error}")
            self._is_upgraded = True

    def _crawl_db(self) -> CrawlDb:
        from searchkit.crawl.db.database import CrawlDb

        return CrawlDb(self._folder)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Raise a failure of the disk or of a database as a `StorageError`."""
        try:
            self._upgrade()
            yield
        except (Error, BrokenPipeError):
            raise
        except Exception as error:
            from searchkit.admin.diagnosis import storage_fault

            if fault := storage_fault(error, self._folder):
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


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"{name} cannot be {value!r}", f"give one of: {', '.join(choices)}")


def check_whole(name: str, value: int | None, least: int, most: int = 10**9) -> None:
    if value is not None and not (isinstance(value, int) and least <= value <= most):
        raise UsageError(
            f"{name} cannot be {value!r}", f"give a whole number from {least} to {most}"
        )
