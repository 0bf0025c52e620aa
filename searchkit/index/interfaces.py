"""What a backend implements: reading and administering. Writing is in `feed.py`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from searchkit.index.conditions import Condition, Matches, Term
from searchkit.index.documents import StoredDocument
from searchkit.index.overlay import Overlay, Removal
from searchkit.lazy import Any, Protocol

# A negated score, a document, the share of a score that its losses leave, and its slots.
Measured = tuple[float, int, float, list[float]]

# A value, and the documents that have it.
Tie = tuple[float | str, list[int]]

# These signals come first, and the core has a rule for each: see core/scoring.pyi.
BUILT_IN = ("text", "coverage", "popularity")
TEXT, COVERAGE, POPULARITY = range(3)


class Postings(Protocol):
    """The postings of some terms. In each field a document has the greatest impact of any."""

    fields: int  # the `impact_bits` of the fields in which one may have an impact
    sizes: dict[Term, int]  # how many documents have each term in `text`, if any has


# Postings that the backend gave, the slot that each of their fields feeds, and a weight.
Source = tuple[Any, Mapping[int, int], float]
# It takes a document, and how many bytes of each list's packed hits to give; 0 is all of them.
HitReader = Callable[[int, int], list[bytes]]


class Grades:
    """Gives each document an impact by its value in a number field, and none without one.

    `bounds` rise. The first of the `impacts` is for values below them all, and each other one for
    those from its bound on.
    """

    def __init__(self, field: str, bounds: Sequence[float], impacts: Sequence[int]) -> None:
        self.field = field
        self.bounds = tuple(bounds)
        self.impacts = tuple(impacts)


class Formula:
    """The part of a score that comes from the postings, in the form that a backend takes.

    The slots are those of the `shares`, and then so many `losses`: see core/scoring.pyi.
    """

    def __init__(self, sources: list[Source], shares: list[float], losses: int = 0) -> None:
        self.sources = sources
        self.shares = shares
        self.losses = losses


class Vocabulary(Protocol):
    """The site's words, each with how many documents hold it."""

    is_exact: bool  # if not, replaced documents still count

    def counts(self, words: Iterable[str]) -> dict[str, int]: ...

    def starting(self, prefix: str, most: int) -> dict[str, int]:
        """Return the commonest words that start so, the commonest first."""

    def near(self, word: str, edits: int) -> dict[str, int]:
        """Return at least the words with the same first letter within so many edits."""


class IndexReader(Protocol):
    """One published state of an index. It hides nothing: a search reads through `view.py`."""

    summary: dict[str, Any]
    stamp: str  # changes whenever something is published, removed, pinned or given a bonus
    publisher: str  # this machine's name in a cluster

    @property
    def overlay(self) -> Overlay: ...

    @property
    def vocabulary(self) -> Vocabulary: ...

    def select(self, condition: Condition) -> Matches: ...

    def postings(
        self, groups: Sequence[Sequence[Term]], fields: Sequence[str]
    ) -> Sequence[Postings | None]:
        """Return each group's postings; None if it has no impact in any of these fields."""

    def graded(self, grades: Grades | Condition) -> Any:
        """Return postings for a `Source`, with impacts in field 0. A condition gives full ones."""

    def scored(self, matches: Any, formula: Formula) -> Iterator[Measured]:
        """Yield every match, the best first."""

    def hits(self, terms: Sequence[Term]) -> HitReader:
        """Return what reads a document's hits of these terms. One may end in `*`."""

    def ordered(self, matches: Any, field: str, descending: bool) -> Iterator[Tie]:
        """Yield the matches that have a value in a field, by the first such value of each."""

    def counts(self, matches: Any, field: str, start: str = "") -> dict[str, int]:
        """Return how many of the matches have each value of a keyword field that starts so."""

    def groups_by_value(
        self, matches: Any, field: str, start: str, by: str
    ) -> Mapping[str, Sequence[object]]:
        """Return, for the matches with each of those values, their one value in the field `by`.

        Matches with none there are left out. Those values serve only to tell groups apart.
        """

    def documents(self, ids: Iterable[int]) -> Iterator[StoredDocument]:
        """Yield documents in the order of their addresses."""

    def end_search(self) -> None:
        """Let go of the lists that have been read, or of all but a few."""

    def is_current(self) -> bool: ...

    def close(self) -> None: ...


class IndexStore(Protocol):
    """What this machine has published, as administration sees it.

    Hold the publish lock to change it.
    """

    backend: str
    name: str  # in a list of files

    @property
    def publisher(self) -> str: ...

    def fault(self) -> str:
        """Return `missing`, `damaged` or `outdated`, or an empty string if the index is sound."""

    def check_is_own(self) -> None:
        """Raise NotOwn if another folder has published under this publisher's name."""

    def roll_back(self) -> None:
        """Publish the previous generation again, and pause publishing."""

    def relink_paused(self) -> None:
        """Publish again the generation that the last rollback chose."""

    def erase(self, removals: Sequence[Removal]) -> bool:
        """Take removed pages out of every kept generation. Return False if it takes a rebuild."""

    def drop_earlier(self) -> None:
        """Delete every generation but the live one."""

    def delete(self) -> None:
        """Delete whatever is stored outside the index's folder."""

    def show_overlay(self) -> bool:
        """Copy overlay.db to where searches read it. Return True if that changed anything."""
