"""What a search asks of a published index. SQLite and OpenSearch both answer it.

Only annotations name these, so a CGI search never imports this file.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, Sized
from typing import Any, Protocol

from searchkit.crawl.db.accepted import Differences
from searchkit.index.build.job import Job
from searchkit.index.documents import DocumentHeader, StoredDocument
from searchkit.index.overlay import Overlay
from searchkit.layout import IndexFolder

# Document ids. A backend may give a set that it works out only when asked, so combine them with
# `&`, `-`, `any_of` and `all_of`, and iterate only over small ones.
Matches = Set[int]
# The postings of one term in one field, in the backend's own form. Only the length of a TEXT
# list has to be exact.
TermList = Sized
# Lists that count as one: a document has its greatest strength in any of them.
Alternatives = Sequence[Any]
# For a rough score: lists, what one unit of strength adds, and what being in them adds.
Weighted = tuple[Alternatives, float, float]
Runs = Mapping[str, Sequence[Sequence[str]]]


class IndexReader(Protocol):
    folder: IndexFolder
    count: int
    summary: dict[str, Any]
    stamp: str  # changes whenever something is published, removed, pinned or given a bonus

    @property
    def overlay(self) -> Overlay: ...

    def close(self) -> None: ...

    def is_current(self) -> bool: ...

    def everything(self) -> Matches: ...

    def any_of(self, sets: Sequence[Matches]) -> Matches: ...

    def all_of(self, sets: Sequence[Matches]) -> Matches: ...

    def holding(self, runs: Runs, columns: Iterable[str]) -> Matches:
        """Documents with any of their language's runs of terms. A last term may end in `*`."""

    def listed_in(self, lists: Alternatives) -> Matches: ...

    def with_facet(self, kind: str, values: Iterable[str]) -> Matches: ...

    def under(self, prefix: str) -> Matches: ...

    def modified_between(self, first: float, end: float) -> Matches: ...

    def removed(self) -> Matches:
        """A removal hides what was fetched before it, so a later crawl can bring a page back."""

    def bonuses(self) -> dict[int, int]:
        """By document. Like its removals, a publisher's bonuses act on its own pages only."""

    def own(self) -> Matches:
        """What this machine published."""

    def read_ahead(self, keys: Iterable[int]) -> None:
        """`postings` is about to be asked for these."""

    def postings(self, key: int) -> Mapping[int, TermList]:
        """A term's lists by field, but for NAME."""

    def name_lists(self, key: int) -> list[TermList]:
        """The NAME list of a key, if it may have one."""

    def shortlists(
        self, matches: Matches, sources: Sequence[Weighted], first: int, by_site: bool
    ) -> Iterator[list[int]]:
        """The `first` matches by rough score, then further ones in groups that never vary.

        With `by_site`, a backend may go on with only the best of each site.
        """

    def impacts(
        self, sources: Sequence[Alternatives], documents: Set[int]
    ) -> tuple[list[dict[int, int]], dict[int, int]]:
        """Each source's strengths for those of the documents that it holds, and popularity."""

    def newest_first(self, matches: Matches, wanted: int, by_site: bool) -> list[int]: ...

    def site_sizes(self, matches: Matches) -> dict[str, int]: ...

    def hosts(self, ids: Iterable[int]) -> dict[int, str]: ...

    def most_popular(self, matches: Matches, wanted: int) -> list[int]: ...

    def documents_with_text(self, ids: Iterable[int]) -> Iterator[StoredDocument]: ...

    def headers(self, matches: Matches) -> Iterator[DocumentHeader]:
        """In the order of their addresses."""

    def headers_of(self, addresses: Iterable[str]) -> dict[str, DocumentHeader]:
        """The document at each address, or the one that the address stands for."""

    def aliases_of(self, url: str) -> list[str]: ...

    def word_counts(self, words: Iterable[str]) -> dict[str, int]:
        """How many documents hold each word, for those that any does."""

    def words_from(self, prefix: str, most: int) -> dict[str, int]:
        """The commonest words that start with `prefix`, with their counts."""

    def words_near(self, word: str, edits: int) -> dict[str, int]:
        """At least the words with the same first letter that lie within so many edits."""


class IndexStore(Protocol):
    """Hold the publish lock to change it."""

    backend: str
    name: str  # in a list of files

    @property
    def publisher(self) -> str: ...

    def fault(self) -> str:
        """`missing` or `damaged`; empty if it is sound."""

    def check_is_own(self) -> None:
        """Raises NotOwn."""

    def roll_back(self) -> None:
        """Also pauses publishing."""

    def relink_paused(self) -> None: ...

    def drop_earlier(self) -> None: ...

    def delete(self) -> None:
        """What lies outside the index's folder."""

    def show_overlay(self) -> bool:
        """Brings overlay.db to where searches read it. Tells whether it was not there."""


class IndexWriter(Protocol):
    summary: dict[str, Any] | None  # of what is published, if that is sound
    listed_in: str  # a database whose table `documents` lists what is published
    is_amending: bool  # a run was cut off, and left its changes half made
    is_building: bool

    def build(self, job: Job) -> None:
        """Everything anew, beside what is published."""

    def amend(self, job: Job, differences: Differences) -> None: ...
