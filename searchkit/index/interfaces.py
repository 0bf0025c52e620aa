"""Defines the reader, the store and the writer that each backend implements.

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
# Lists that count as one: a document has its highest impact in any of them.
Alternatives = Sequence[Any]
# For a rough score: lists, what one unit of impact adds, and what being in them adds.
Weighted = tuple[Alternatives, float, float]
# By language, the runs of consecutive terms of which any one matches.
Runs = Mapping[str, Sequence[Sequence[str]]]


class IndexReader(Protocol):
    """A published index, as a search reads it."""

    folder: IndexFolder
    count: int
    summary: dict[str, Any]
    stamp: str  # changes whenever something is published, removed, pinned or given a bonus

    @property
    def overlay(self) -> Overlay: ...

    def close(self) -> None: ...

    def is_current(self) -> bool:
        """Return True if `stamp` still holds, so that this reader can be kept."""

    def everything(self) -> Matches: ...

    def any_of(self, sets: Sequence[Matches]) -> Matches: ...

    def all_of(self, sets: Sequence[Matches]) -> Matches: ...

    def holding(self, runs: Runs, columns: Iterable[str]) -> Matches:
        """Return the documents that have any of their language's runs in one of the columns.

        The last term of a run may end in `*`.
        """

    def listed_in(self, lists: Alternatives) -> Matches:
        """Return the documents in any of these posting lists."""

    def with_facet(self, kind: str, values: Iterable[str]) -> Matches: ...

    def under(self, prefix: str) -> Matches:
        """Return the documents whose URL starts with `prefix`."""

    def modified_between(self, first: float, end: float) -> Matches: ...

    def removed(self) -> Matches:
        """Return the documents that the operator's removals hide.

        A removal hides only what was fetched before it, so a later crawl can bring a page back.
        """

    def bonuses(self) -> dict[int, int]:
        """Return the bonuses by document. A publisher's bonuses act on its own pages only."""

    def own(self) -> Matches:
        """Return the documents that this machine published."""

    def read_ahead(self, keys: Iterable[int]) -> None:
        """Prefetch what `postings` is about to be asked for."""

    def postings(self, key: int) -> Mapping[int, TermList]:
        """Return a term's posting lists by field, except that of NAME."""

    def name_lists(self, key: int) -> list[TermList]:
        """Return the key's NAME posting list, or nothing if it is known to have none."""

    def shortlists(
        self, matches: Matches, sources: Sequence[Weighted], first: int, by_site: bool
    ) -> Iterator[list[int]]:
        """Yield the `first` matches by rough score, then the rest in groups that never vary.

        With `by_site`, a backend may go on with only the best of each site.
        """

    def impacts(
        self, sources: Sequence[Alternatives], documents: Set[int]
    ) -> tuple[list[dict[int, int]], dict[int, int]]:
        """Return each source's impacts by document, and each document's popularity."""

    def newest_first(self, matches: Matches, wanted: int, by_site: bool) -> list[int]:
        """Return the `wanted` newest matches, or enough for that many sites if `by_site`."""

    def site_sizes(self, matches: Matches) -> dict[str, int]:
        """Return the number of matches on each host."""

    def hosts(self, ids: Iterable[int]) -> dict[int, str]: ...

    def most_popular(self, matches: Matches, wanted: int) -> list[int]: ...

    def documents_with_text(self, ids: Iterable[int]) -> Iterator[StoredDocument]: ...

    def headers(self, matches: Matches) -> Iterator[DocumentHeader]:
        """Yield the documents' headers in order of URL."""

    def headers_of(self, addresses: Iterable[str]) -> dict[str, DocumentHeader]:
        """Return the header of the document at each URL, following aliases."""

    def aliases_of(self, url: str) -> list[str]: ...

    def word_counts(self, words: Iterable[str]) -> dict[str, int]:
        """Return how many documents hold each word, leaving out words that none holds."""

    def words_from(self, prefix: str, most: int) -> dict[str, int]:
        """Return the commonest words that start with `prefix`, with their counts."""

    def words_near(self, word: str, edits: int) -> dict[str, int]:
        """Return the words with the same first letter within so many edits, with counts.

        A backend may also return words that are further off.
        """


class IndexStore(Protocol):
    """What this machine has published, as administration sees it.

    Hold the publish lock to change it.
    """

    backend: str
    name: str  # in a list of files

    @property
    def publisher(self) -> str: ...

    def fault(self) -> str:
        """Return `missing` or `damaged`, or an empty string if the index is sound."""

    def check_is_own(self) -> None:
        """Raise NotOwn if another folder has published under this publisher's name."""

    def roll_back(self) -> None:
        """Publish the previous generation again, and pause publishing."""

    def relink_paused(self) -> None:
        """Publish again the generation that the last rollback chose."""

    def drop_earlier(self) -> None:
        """Delete every generation but the live one."""

    def delete(self) -> None:
        """Delete whatever is stored outside the index's folder."""

    def show_overlay(self) -> bool:
        """Copy overlay.db to where searches read it. Return True if that changed anything."""


class IndexWriter(Protocol):
    """Publishes documents to a backend, by a full build or incrementally."""

    summary: dict[str, Any] | None  # of what is published, if that is sound
    listed_in: str  # a database whose table `documents` lists what is published
    is_amending: bool  # a run was cut off, and left its changes half made
    is_building: bool

    def build(self, job: Job) -> None:
        """Build a whole new index beside the published one, then switch to it."""

    def amend(self, job: Job, differences: Differences) -> None:
        """Apply only the differences. Raise Unsound if a full build is needed instead."""
