"""Holds a published index open, and answers queries from it."""

from __future__ import annotations

from searchkit.config.access import read_access
from searchkit.config.searchd import SearchConfig, read_search_config
from searchkit.errors import QueryError, Vanished
from searchkit.index.clearance import Clearance
from searchkit.index.conditions import AllOf
from searchkit.index.documents import StoredDocument
from searchkit.index.sqlite.reader import damaged, stamp_of
from searchkit.index.view import IndexView
from searchkit.layout import IndexFolder
from searchkit.search import commercials, filters
from searchkit.search.params import SearchParams, page_too_large
from searchkit.search.pipeline import Search
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.synonyms import Synonyms
from searchkit.search.query.terms import QueryTerms
from searchkit.search.query.tree import Node
from searchkit.search.results import Answer
from searchkit.storage import databases, packing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from searchkit.index.vectors import Vectors

MOST_CLEARANCES = 64


class Searcher:
    """An open index that answers queries. Not for use by two threads at once."""

    def __init__(self, folder: IndexFolder, config: SearchConfig | None = None) -> None:
        self.config = config or read_search_config(folder)
        self.folder = folder
        self.index = IndexView(folder)
        self.overlay, self.summary = self.index.overlay, self.index.summary
        self.count = self.index.count  # of the pages that a search can find
        self.lexicon = Lexicon(self.index, self.config)
        self.synonyms = Synonyms(self.lexicon)
        self.bonuses = self.index.bonuses()
        self._by_clearance: dict[object, Searcher] = {}

    def for_user(self, user: str, groups: Iterable[str] = ()) -> Searcher:
        """Return a searcher of what a user may read now; "" is a visitor with no login.

        It shares this one's files, and is not to be closed.
        """
        clearance = Clearance(read_access(self.folder), user, groups)
        is_admitted = clearance.is_signed_in or not self.config.require_user
        key = (is_admitted, self.index.key_of(clearance))
        own = self._by_clearance.pop(key, None)
        if own is None:
            if (view := self.index.seen_with(clearance, is_admitted)) is self.index:
                return self
            own = object.__new__(Searcher)
            vars(own).update(vars(self), index=view, count=view.count, _by_clearance={})
            own.lexicon = Lexicon(view, self.config, self.lexicon.analysers)
            own.synonyms = Synonyms(own.lexicon)
        self._by_clearance[key] = own
        if len(self._by_clearance) > MOST_CLEARANCES:
            del self._by_clearance[next(iter(self._by_clearance))]
        return own

    def __enter__(self) -> Searcher:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.lexicon.close()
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
        return filters.find_document(self.index, typed)

    def commercial(self, params: SearchParams) -> str | None:
        return commercials.draw(self.overlay, self.config, params.query, params.mode)

    def query_terms(self, params: SearchParams) -> QueryTerms:
        search = Search(self.lexicon, self.synonyms, {}, self._vectors, params)
        try:
            return QueryTerms(self.lexicon, search.wanted())
        finally:
            self.lexicon.end_search()

    def complete(self, typed: str, narrowing: Sequence[Node]) -> dict[str, str]:
        """Return the completions, each with the address of the page whose title it is, if any."""
        from searchkit.search.completions import complete

        try:
            return complete(self.lexicon, typed, narrowing)
        finally:
            self.lexicon.end_search()

    def finds_words(self, query: str, mode: str) -> bool:
        params = SearchParams(query, mode)
        try:
            return Search(self.lexicon, self.synonyms, {}, self._vectors, params).finds_words()
        except QueryError:  # it only forbids, within other results
            return True
        finally:
            self.lexicon.end_search()

    def _vectors(self) -> Vectors | None:
        if not (self.config.meaning_share and (stamp := stamp_of(self.folder.vectors))):
            return None
        try:
            from searchkit.index.vectors import usable_vectors
        except ImportError:  # `status` tells of it
            return None
        return usable_vectors(self.folder.vectors, self.folder.models, stamp)

    def search(self, params: SearchParams) -> Answer:
        if params.limit > self.config.max_page_size:
            raise page_too_large(self.config.max_page_size)
        search = Search(self.lexicon, self.synonyms, self.bonuses, self._vectors, params)
        try:
            return search.run()
        except Vanished:
            return search.run()
        except (*databases.DAMAGE, packing.Damaged) as error:
            raise damaged(self.folder, error) from None
        finally:
            self.lexicon.end_search()


def refreshed(searcher: Searcher | None, folder: IndexFolder, config: SearchConfig) -> Searcher:
    """Return `searcher`, or a new one if anything has been published or configured since."""
    if searcher and vars(searcher.config) == vars(config) and searcher.index.is_current():
        return searcher
    newer = Searcher(folder, config)
    if searcher:
        searcher.close()
    return newer
