from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, Protocol, TypeVar, type_check_only

_Term = TypeVar("_Term")
_Document = TypeVar("_Document")
_Passage = TypeVar("_Passage")

@type_check_only
class _Rules(Protocol):
    """See `ReadingRules` in search/reading.py."""

    most_hits: int
    early: float
    farthest: int
    pair: float
    window: int
    whole: float
    parts: tuple[float, float, float]
    best_passages: int
    worth: tuple[float, float, float]
    named: float
    quoted: float
    body: int
    as_written: int
    names: int

class Plan(Generic[_Term]):
    """What to look for in each document of one search."""

    def __init__(
        self,
        terms: Sequence[_Term],
        weights: Sequence[float],
        typed_weights: Sequence[float],
        typed: Iterable[_Term],
        phrases: Iterable[Sequence[_Term]],
        name: _Term,
        hits_of: Mapping[_Term, Callable[[int, int], list[bytes]]],
        rules: _Rules,
    ) -> None:
        """Up to 32 `terms` choose passages by their `weights`, and rank by their `typed_weights`.

        `typed` is the query as a run of terms, and `name` the query as one. `hits_of` gives, for
        any term, what reads its hits as `hits_in` does.
        """

class Reading(Generic[_Term, _Document, _Passage]):
    """Where the query's terms stand in one document. Passages need the `document` to be set."""

    number: int
    document: _Document
    held: set[_Term]  # in its body

    def __init__(self, plan: Plan[_Term], number: int) -> None: ...
    def by_positions(self) -> tuple[float, float]:
        """Return how early the typed terms stand, and how near to each other, from 0 to 1."""

    def is_named(self) -> bool:
        """Return True if the text holds the query as a name, or its quoted phrase."""

    def best(self, least_share: float) -> list[int]:
        """Return the passages that stand for the document. Each has so much of the best's score."""

    def best_by(
        self,
        weights: Sequence[float],
        worth: Sequence[float],
        others: dict[_Term, _Term],
        most: int,
    ) -> list[tuple[int, float]]:
        """Return the best passages by other weights, with their scores: 16 at most.

        A term adds its weight times the `worth` of its best rank there, or that of its other.
        """

    def nearest_with(self, term: _Term, passage: int) -> int | None:
        """Return the passage with a term that is nearest to this one; of two, the later."""

    def passage(self, number: int) -> _Passage: ...
    def placed(self, number: int) -> dict[int, tuple[list[int], set[_Term]]]:
        """Return the hits of a passage by block: their offsets there, and their terms."""

    def is_placed(self, number: int) -> bool:
        """Return False if `placed` may lack some: quotes were taken out, or hits left unread."""

@type_check_only
class _BlockRules(Protocol):
    """See `BlockRules` in search/excerpt/sections.py."""

    least_share: float
    in_order: float
    quoted: float
    kind_worth: dict[str, float]
    naming_kinds: str
    in_title: float
    in_passage: float
    around: float
    half_around: float

class BlockChooser(Generic[_Term]):
    """A subclass gives `keys_in`, `marked_terms` and `naming`."""

    def __init__(self, plan: Plan[_Term], wanted: dict[str, _Term], rules: _BlockRules) -> None:
        """`wanted` has those of the plan's terms that have a weight, by what `keys_in` returns."""

    def best_block(self, reading: Reading[_Term, Any, Any]) -> tuple[int, int] | None:
        """Return a passage and a block of it; None if the text holds no word of the query."""

    def held(self, reading: Reading[_Term, Any, Any], number: int) -> dict[int, set[_Term]]:
        """Return the terms of each block of a passage that has any."""

def forms_in(
    reading: Reading[Any, Any, Any], query: str, may_go_on: bool, least_share: float
) -> tuple[float, bool, bool, bool]:
    """Look in the title, and then in the best passages for as long as anything is missing.

    Return the share of the typed terms that stand there with their endings; whether the query
    stands verbatim; whether it does but for capitals that it has none of; and whether the title
    holds it in any case. The last word `may_go_on`.
    """
