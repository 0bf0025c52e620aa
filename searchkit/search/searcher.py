"""Holds a published index open, and answers queries from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from searchkit.config.access import read_access
from searchkit.config.searchd import SearchConfig, read_search_config
from searchkit.errors import QueryError, Vanished
from searchkit.index.clearance import Clearance
from searchkit.index.conditions import AllOf
from searchkit.index.documents import StoredDocument
from searchkit.index.sqlite.reader import damaged, stamp_of
from searchkit.index.view import IndexView
from searchkit.layout import IndexFolder
from searchkit.lazy import TYPE_CHECKING
from searchkit.search import matching
from searchkit.search.options import SearchOptions, page_too_large
from searchkit.search.pipeline import Search
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.stand_ins import Synonyms
from searchkit.search.query.terms import QueryTerms
from searchkit.search.query.tree import Node
from searchkit.search.results import Answer
from searchkit.storage import databases, packing

if TYPE_CHECKING:
    from searchkit.index.vectors import Vectors
    from searchkit.search.excerpt.presenting import Position


MOST_CLEARANCES = 64


class Searcher:
    """One publication of an index, as one user sees it. Not for use by two threads at once."""

    def __init__(
        self,
        folder: IndexFolder,
        config: SearchConfig | None = None,
        index: IndexView | None = None,
    ) -> None:
        self.config = config or read_search_config(folder)
        self.folder = folder
        self.index = index or IndexView(folder)
        self.overlay, self.summary = self.index.overlay, self.index.summary
        self.count = self.index.count  # of the pages that a search can find
        self.lexicon = Lexicon(self.index, self.config)
        self.synonyms = Synonyms(self.lexicon)
        self._by_clearance: dict[object, Searcher | None] = {}  # None is this one
        self._opened: tuple[str, Vectors | None] = "", None  # with the stamp of their file

    def for_user(self, user: str | None, groups: Iterable[str] = ()) -> Searcher:
        """Return a searcher of what a user may read now; "" is a visitor with no login.

        It shares this one's files, and is not to be closed.
        """
        if user is None:
            return self
        clearance = Clearance(read_access(self.folder), user, groups)
        is_admitted = clearance.is_signed_in or not self.config.require_user
        key = (is_admitted, self.index.key_of(clearance))
        if key in self._by_clearance:
            searcher = self._by_clearance.pop(key)
        else:
            view = self.index.seen_with(clearance, is_admitted)
            searcher = None if view is self.index else Searcher(self.folder, self.config, view)
        self._by_clearance[key] = searcher
        if len(self._by_clearance) > MOST_CLEARANCES:
            del self._by_clearance[next(iter(self._by_clearance))]
        return searcher or self

    def __enter__(self) -> Searcher:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.index.close()

    def stamp(self) -> str:
        """Return a text that changes whenever the same query may get another answer."""
        return f"{self.index.stamp} {self.summary['published']} {stamp_of(self.folder.vectors)}"

    def cached_copy(self, typed: str) -> StoredDocument | None:
        """Return the stored text of a page, unless it may not be shown."""
        document = self.find(typed) if self.config.cached_copies else None
        return None if document is None or document.noarchive else document

    def headers(self) -> Iterator[StoredDocument]:
        return self.index.documents(self.index.select(AllOf()))

    def find(self, typed: str) -> StoredDocument | None:
        """Return the document at a URL, however that is typed."""
        return matching.find_document(self.index, typed)

    def could_show(self, query: str, url: str) -> str | None:
        """Return the address, if the user may find it or it is pinned. It runs no search."""
        from searchkit.search.curation import Pinned

        url = url.encode(errors="replace").decode()
        try:
            if found := self.index.find([url]) or self.index.find([url.partition("#")[0]]):
                return next(iter(found.values())).address
            outside = Pinned(self.lexicon, [query]).outside if self.overlay.connections else []
            return url if any(result.url == url for result in outside) else None
        finally:
            self.lexicon.end_search()

    def commercial(self, options: SearchOptions) -> str | None:
        if not self.overlay.connections:
            return None
        from searchkit.search.curation import draw_commercial

        return draw_commercial(self.overlay, self.config, options.query, options.mode)

    def locate(self, options: SearchOptions, document: int) -> tuple[QueryTerms, Position | None]:
        """Return a query's terms, and where the excerpt that a document gets for it starts."""
        with self._search_for(options) as search:
            return search.locate(document)

    def complete(self, options: SearchOptions) -> dict[str, str]:
        """Return the completions, each with the address of the page whose title it is, if any."""
        from searchkit.search.completions import complete

        with self._search_for(options):
            narrowing: list[Node] = [*options.scope, *options.required]
            narrowing += matching.any_value_of_each(options.chosen)
            return complete(self.lexicon, options.query, narrowing)

    def finds_words(self, options: SearchOptions) -> bool:
        # With no filter to leave out, the search itself has tried the corrections.
        correct = options.correct and bool(options.required or options.chosen)
        with self._search_for(
            SearchOptions(
                options.query, mode=options.mode, partial=options.partial, correct=correct
            )
        ) as search:
            try:
                return search.finds_words()
            except QueryError:  # it only forbids, within other results
                return True

    def _vectors(self) -> Vectors | None:
        if not (self.config.meaning_share and (stamp := stamp_of(self.folder.vectors))):
            return None
        from searchkit.index.vectors import opened

        if self._opened[0] != stamp:
            self._opened = stamp, opened(self.folder.vectors)
        return self._opened[1]

    def search(self, options: SearchOptions, spent: list[object] | None = None) -> Answer:
        """Answer a query. The shell, the web, the library and assistants all come here.

        What the search has read goes into `spent`, for a caller that would rather free it later.
        """
        if options.limit > self.config.max_page_size:
            raise page_too_large(self.config.max_page_size)
        with self.for_user(options.as_user)._search_for(options) as search:
            try:
                answer = search.run()
            except Vanished:
                answer = search.run()
        answer.commercial = self.commercial(options)
        if spent is not None:
            spent += search, answer
        return answer

    @contextmanager
    def _search_for(self, options: SearchOptions) -> Iterator[Search]:
        try:
            yield Search(self.lexicon, self.synonyms, self._vectors, options)
        except (*databases.DAMAGE, packing.Damaged) as error:
            raise damaged(self.folder, error) from None
        finally:
            self.lexicon.end_search()


class SearchService:
    """Keeps an index open from search to search, until it is published or configured anew."""

    def __init__(self, folder: IndexFolder) -> None:
        self.folder = folder
        self._open: Searcher | None = None

    def searcher(self) -> Searcher:
        config, old = read_search_config(self.folder), self._open
        if old and vars(old.config) == vars(config) and old.index.is_current():
            return old
        newer = Searcher(self.folder, config)
        self.close()
        self._open = newer
        return newer

    def close(self) -> None:
        if self._open:
            self._open.close()
        self._open = None
