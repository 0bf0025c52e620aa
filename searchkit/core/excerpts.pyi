from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeAlias, TypeVar, type_check_only

@type_check_only
class _Weighted(Protocol):
    weight: float

_Term = TypeVar("_Term", bound=_Weighted)
_Mark: TypeAlias = tuple[int, int, _Term]  # a start, an end and a term of the query

def marks_in(text: str, in_word: Callable[[str], list[_Mark[_Term]]]) -> list[_Mark[_Term]]:
    """Return the marks that `in_word` finds in each word of a text."""

def marks_at(
    text: str, offsets: Iterable[int], in_word: Callable[[str], list[_Mark[_Term]]]
) -> list[_Mark[_Term]]:
    """Return those in the words at these offsets, which rise."""

def on_one_line(text: str, marks: list[_Mark[_Term]]) -> tuple[str, list[_Mark[_Term]]]:
    """Return the text with its white space collapsed, and where the marks are then."""

def best_start(marks: Sequence[_Mark[_Term]], width: int) -> int:
    """Return the start of the window whose terms weigh most, more so if they adjoin."""

def stands_in(word: str, text: str, may_go_on: bool = False) -> bool:
    """Return True if the word occurs in the text as a whole word."""
