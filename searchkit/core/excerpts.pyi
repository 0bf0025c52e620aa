from collections.abc import Iterable
from typing import Any, Generic, Protocol, TypeAlias, TypeVar, type_check_only

from searchkit.core.reading import Reading
from searchkit.core.words import Analysed

@type_check_only
class _QueryTerm(Protocol):
    weight: float
    typed: str
    stop: bool

@type_check_only
class _Rules(Protocol):
    """See `ExcerptRules` in search/excerpt/presenting.py."""

    length: int
    lead: int
    most_blocks: int
    fragment: int
    most_fragments: int
    least_prose: int
    opening_blocks: int
    under_heading: int

_Term = TypeVar("_Term", bound=_QueryTerm)
_Marks: TypeAlias = list[tuple[int, int, _Term]]  # each a start, an end and a term of the query

class Marker(Generic[_Term]):
    """Finds the query's words in a text. A subclass gives `in_word` and `without_strays`."""

    wanted: dict[str, _Term]  # by each term of the index that matches

    def __init__(
        self, wanted: dict[str, _Term], analysed: Analysed, has_runs: bool, lone_stop_words: bool
    ) -> None:
        """`without_strays` is called only if it `has_runs`."""

    def all_marks(self, text: str, offsets: Iterable[int] | None = None) -> _Marks[_Term]:
        """Return the marks in all words of a text, or in those at these offsets, which rise."""

    def without_lone(self, text: str, marks: _Marks[_Term]) -> _Marks[_Term]:
        """Drop the marks that count only beside others, where they stand alone."""

    def highlights(self, text: str) -> _Marks[_Term]:
        """Return the marks of a text that count, in order and without overlaps."""

class Excerpter(Generic[_Term]):
    def __init__(self, marker: Marker[_Term], wanted: set[_Term], rules: _Rules) -> None:
        """The `wanted` terms that stand far from an excerpt, in its section, get fragments."""

    def excerpt(
        self, reading: Reading[_Term, Any, Any], passage: int, block: int
    ) -> tuple[str, _Marks[_Term]]:
        """Return an excerpt that starts in this block, or under it if it is a heading."""

    def summary(self, reading: Reading[_Term, Any, Any]) -> tuple[str, _Marks[_Term]]:
        """Return what stands for a page whose text holds no word of the query."""

    def first_shown(self, text: str, marks: _Marks[_Term]) -> int:
        """Return where to begin, so as to show the most of the query and to open a sentence."""
