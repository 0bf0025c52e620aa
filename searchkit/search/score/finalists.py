"""Finds the signals that need the document itself, and so are measured only for the finalists.

Each has a file of its name, such as `form.py`. Its function `measure` takes a `Finalist`, and
returns a value from 0 to 1.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from searchkit.index import schema
from searchkit.index.interfaces import BUILT_IN
from searchkit.lazy import Any, submodules_of
from searchkit.search.query.terms import QueryTerms
from searchkit.search.reading import Reading
from searchkit.search.score.signals import Signals

_WITHOUT_FILE = {*BUILT_IN, *schema.SIGNALS.values(), "nearness"}
_file_of: Any = submodules_of("searchkit.search.score")


class Finalist:
    def __init__(self, query: QueryTerms, reading: Reading, signals: Signals) -> None:
        self.query = query
        self.document = reading.document  # its address, title, date and so on
        self.reading = reading  # where the terms stand in it, and its best passages
        self._signals = signals

    def signal(self, name: str) -> float:
        """Return one of those that the postings gave."""
        return self._signals.of(self.reading.number, name)


def measures_of(signals: Iterable[str]) -> dict[str, Callable[[Finalist], float]]:
    return {name: _file_of(name).measure for name in signals if name not in _WITHOUT_FILE}
