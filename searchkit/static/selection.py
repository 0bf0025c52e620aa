"""Decides what a static search may hold: only what an anonymous visitor may find."""

from collections import defaultdict
from functools import cache
from urllib.parse import unquote

from searchkit.index import schema
from searchkit.index.conditions import AllOf, AnyOf, Holding, Keyword, Matches, Term, Under
from searchkit.index.documents import StoredDocument
from searchkit.index.view import IndexView
from searchkit.index.withholding import withheld_terms


class Selection:
    """The pages to export, and what their lists must not say of other pages."""

    def __init__(self, whole: IndexView, public: IndexView, base: str) -> None:
        """`base` is the address of the folder that is to be served, or else empty."""
        self.whole, self.index, self.base = whole, public, base
        reachable = [Under(start) for start in ("http://", "https://", base) if start]
        self.matches: Matches = public.select(AnyOf(reachable))
        self.unreachable = public.count - len(self.matches)
        self.unmarked = self._keep_marked()
        self.numbers = {document: at for at, document in enumerate(sorted(self.matches))}
        self.headers = sorted(public.documents(self.matches), key=lambda document: document.id)
        # The documents that have a term only by the words of a page that is not exported.
        self.unsaid: dict[Term, set[int]] = defaultdict(set)
        self.gaps: dict[int, list[tuple[int, int]]] = {}  # where their quotes stood, by number
        pages = {document.page for document in self.headers}
        for document in public.documents(self.matches):
            terms = [term for term, of in document.referrers().items() if pages.isdisjoint(of)]
            for term in (*terms, *self._withheld(document), *self._of_closed_twin(document)):
                self.unsaid[document.stemmer, term].add(document.id)
        self.is_said = cache(self._is_said)
        built = AllOf([Keyword(schema.FLAGS, [schema.FILE_TIME]), Under(base)])
        self._undated = set(public.select(built) if base else ())

    def date_of(self, document: StoredDocument) -> int | None:
        """The time of a build is no page's date, and would change every piece."""
        return None if document.id in self._undated else document.modified

    def _keep_marked(self) -> int:
        """Once a site marks some pages for its search, it wants no others. Return their count."""
        marked = Keyword(schema.FLAGS, [schema.OPT_IN])
        hosts = self.whole.counts(self.whole.select(marked), "host")
        others = self.index.select(AllOf([self.matches, Keyword("host", hosts)], [marked]))
        self.matches = self.index.select(AllOf([self.matches], [others]))
        return len(others)

    def _withheld(self, document: StoredDocument) -> set[str]:
        quotes = document.quotes() if document.is_withheld else []
        if any(map(self.index.is_withheld, quotes)):
            starts, passages = document.passage_starts(), enumerate(document.all_passages())
            gaps = [
                (starts[at], starts[at + 1]) for at, passage in passages if passage.offsets is None
            ]
            self.gaps[self.numbers[document.id]] = gaps
        return withheld_terms(self.index, document) if quotes else set()

    def _of_closed_twin(self, document: StoredDocument) -> set[str]:
        """An open copy that stands in for a closed page is indexed under that page's path."""
        url = next(self.whole.documents([document.id])).url if self.index.hides_any else ""
        if url in ("", document.url):
            return set()
        held_by = self.index.analysers[document.stemmer].held_by
        stored_text = " ".join([unquote(document.url), document.title, *document.blocks()[1]])
        return set(held_by(unquote(url))) - set(held_by(stored_text))

    def _is_said(self, language: str, term: str) -> bool:
        """Return True if a page that is exported holds the term itself."""
        holding = Holding({language: [[term]]}, schema.DEFAULT)
        holders = self.index.select(AllOf([self.matches, holding]))
        return any(document not in self.unsaid.get((language, term), ()) for document in holders)

    def address(self, url: str) -> str:
        """Return an address in the folder as relative, so that it follows the site."""
        return (
            "./" + url.removeprefix(self.base) if self.base and url.startswith(self.base) else url
        )
