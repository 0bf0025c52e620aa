"""The one view through which searches read an index.

It hides the pages that were removed, and those that the user may not read.
A hidden page is in no match and no count, its words are not offered, the text of its links finds no
other page, and what other pages quote from it is withheld.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from zlib import crc32

from searchkit.index import schema
from searchkit.index.backends import open_reader
from searchkit.index.clearance import CLOSING, Clearance
from searchkit.index.conditions import (
    AllOf,
    Among,
    AnyOf,
    At,
    Condition,
    Keyword,
    Linked,
    Matches,
    PublishedBy,
    Term,
)
from searchkit.index.documents import StoredDocument
from searchkit.index.interfaces import IndexReader, Postings
from searchkit.index.overlay import Removal, covered_by
from searchkit.index.passages import Quote
from searchkit.layout import IndexFolder
from searchkit.text.analysis import Analyser
from searchkit.text.fields import date_key, is_name, number_key
from searchkit.text.languages import stemmer_language

MOST_NAMES = 200


class IndexView:
    def __init__(self, folder: IndexFolder, whole: IndexView | None = None) -> None:
        """A user's view shares the open files of the operator's, which is the `whole`."""
        self.folder = folder
        self.reader: IndexReader = whole.reader if whole else open_reader(folder)
        reader = self.reader
        self.summary, self.stamp, self.overlay = reader.summary, reader.stamp, reader.overlay
        self.is_current, self.end_search = reader.is_current, reader.end_search
        languages = dict.fromkeys(map(stemmer_language, self.summary["languages"] or [""]))
        self.analysers: dict[str, Analyser] = (
            whole.analysers if whole else {language: Analyser(language) for language in languages}
        )
        # These take only matches and ids that came from `select`, so they can show nothing hidden.
        self.postings, self.scored, self.hits = reader.postings, reader.scored, reader.hits
        self.ordered, self.counts = reader.ordered, reader.counts
        self.groups_by_value, self.graded = reader.groups_by_value, reader.graded
        self.boosted: dict[str, Postings] = {}  # see search/score/standing.py
        self._clearance: Clearance | None = None  # None for the operator
        self._withholds_quotes, self._is_admitted = False, True
        self._stand_ins: dict[int, str] = {}  # closed documents, each with an open copy's address
        self._known_keywords: dict[str, bool] = {}
        self._flags: Collection[str] | None = whole._flags if whole else None
        self._values: dict[str, list[str]] = {}
        self._protections: dict[str, list[str]] = {}
        self._page_fields: dict[str, bool] | None = None
        self._date_fields: set[str] = set()
        self._hidden: Matches | None = whole._hidden if whole else self._removed()
        self.bonuses: dict[int, int] = whole.bonuses if whole else self._bonuses()
        self.count: int = self.summary["documents"] - len(self._hidden or ())

    def close(self) -> None:
        self.reader.close()
        for analyser in self.analysers.values():
            analyser.close()

    @property
    def hides_any(self) -> bool:
        return self._hidden is not None or self._withholds_quotes

    def _has(self, field: str, *values: str) -> bool:
        """Return True if any page, hidden or not, has one of these values in a keyword field."""
        if (key := f"{field} {values}") not in self._known_keywords:
            self._known_keywords[key] = bool(self.reader.select(Keyword(field, values)))
        return self._known_keywords[key]

    def has_flag(self, flag: str) -> bool:
        """Return True if any page, hidden or not, has it."""
        if self._flags is None:
            self._flags = self.reader.counts(self.reader.select(AllOf()), schema.FLAGS)
        return flag in self._flags

    def _protection_values(self, start: str) -> list[str]:
        if start not in self._protections:
            every = self.reader.select(AllOf())
            self._protections[start] = list(self.reader.counts(every, "protection", start))
        return self._protections[start]

    def _pages_close_themselves(self) -> bool:
        return bool(
            self._protection_values(CLOSING)
            or self.overlay.protections
            or self._has("readers", *schema.READER_LISTS)
        )

    def key_of(self, clearance: Clearance) -> object:
        """Return what is the same for all users who get the same view."""
        return clearance.key(self._pages_close_themselves())

    def seen_with(self, clearance: Clearance, is_admitted: bool) -> IndexView:
        """Return a view of the same open index for one user; this one if it would hide no more."""
        may_all_close = clearance.access.rules or self.overlay.protections
        values = self._protection_values("" if may_all_close else CLOSING)
        clearance.check_paths(values, lambda condition: bool(self.reader.select(condition)))
        names_readers = self._has("readers", *schema.READER_LISTS)
        forbidden = clearance.forbidden(values, self.overlay.protections, names_readers)
        withholds_quotes = self.has_flag(schema.QUOTES)
        if is_admitted and not (forbidden or withholds_quotes):
            return self
        view = IndexView(self.folder, self)
        view._clearance, view._is_admitted = clearance, is_admitted
        closed: Condition = AnyOf(forbidden) if is_admitted else AllOf()
        if is_admitted and forbidden and (stand_ins := view._open_copies(closed)):
            view._stand_ins, closed = stand_ins, AllOf([closed], [Among(stand_ins)])
        view._hidden = self.reader.select(AnyOf([closed, *self._hidden_documents()])) or None
        view._withholds_quotes = withholds_quotes
        view.count = self.summary["documents"] - len(view._hidden or ())
        view.stamp = f"{self.stamp} {is_admitted} {self.key_of(clearance)}"
        return view

    def _may_read(self, url: str, protections: Iterable[str] = ("",)) -> bool:
        latest = self.overlay.protections.get(url, ())
        return not self._clearance or self._clearance.allows(url, [*protections, *latest])

    def _open_copies(self, closed: Condition) -> dict[int, str]:
        """Return the closed documents that have a copy which this user may read, with its address.

        Copies are folded only if they have the same readers, so those must have changed since.
        """
        assert self._clearance
        signature = crc32(self._clearance.access.signature.encode())
        if set(self.summary.get("access", ())) <= {signature}:
            if not self.overlay.protections:
                return {}
            closed = AllOf([closed, At(self.overlay.protections)])
        documents = self.documents(
            self.select(AllOf([closed, Keyword(schema.FLAGS, [schema.COPIES])]))
        )
        return {
            document.id: url
            for document in documents
            for url, protection in reversed(document.copies())
            if self._may_read(url, [protection])
        }

    def documents(self, ids: Iterable[int]) -> Iterator[StoredDocument]:
        """Yield documents as this user may see them. The ids must have come from `select`."""
        for document in self.reader.documents(ids):
            if self._stand_ins or self._withholds_quotes:
                document = document.copy()
            if url := self._stand_ins.get(document.id):
                document.url, document.host = url, url.split("/")[2]
            if self._withholds_quotes:
                document.is_withheld = self.is_withheld
            yield document

    def may_lead_to(self, url: str) -> bool:
        """Return True if an address that this view does not find may be shown all the same."""
        is_removed = any(
            url == start or (is_prefix and url.startswith(start))
            for _, start, is_prefix in self.overlay.removals
        )
        is_hidden = is_removed or next(self._at([url], ()), None) is not None
        return self._is_admitted and self._may_read(url) and not is_hidden

    def is_withheld(self, quote: Quote) -> bool:
        return not self._may_read(quote.url, quote.protections)

    def held(self, field: str, values: Iterable[str]) -> dict[str, int]:
        """Return how many visible documents have each value of a keyword field, if any has."""
        counts = {value: len(self.select(Keyword(field, [value]))) for value in values}
        return {value: count for value, count in counts.items() if count}

    def page_fields(self) -> dict[str, bool]:
        """Return the names of the pages' own fields, commonest first, with True for a number."""
        if self._page_fields is None:
            counts = self.counts(self.select(AllOf()), "has")
            names = sorted(filter(is_name, counts), key=lambda name: (-counts[name], name))
            self._page_fields = {
                name: 2 * counts.get(number_key(name), 0) > counts[name]
                for name in names[:MOST_NAMES]
            }
            self._date_fields = {n for n in names if 2 * counts.get(date_key(n), 0) > counts[n]}
        return self._page_fields

    def date_fields(self) -> set[str]:
        self.page_fields()
        return self._date_fields

    def values_of(self, name: str) -> list[str]:
        """Return the values that visible pages have in one of their own fields, as written."""
        if name not in self._values:
            labels = self.counts(self.select(AllOf()), "label", f"{name}=")
            self._values[name] = [label.partition("=")[2] for label in labels]
        return self._values[name]

    def languages(self) -> dict[str, int]:
        """Return how many visible documents are in each language. "" is an unknown one."""
        counts: dict[str, int] = {}
        for language, count in self.summary["languages"].items():
            for code in language.split("+"):
                counts[code] = counts.get(code, 0) + count
        if self._hidden is None:
            return counts
        known = self.held("lang", filter(None, counts))
        unknown = self.count - len(self.select(Keyword("lang", known))) if "" in counts else 0
        return known | ({"": unknown} if unknown else {})

    def has_translations(self) -> bool:
        return self.has_flag(schema.TRANSLATION)

    def types(self) -> list[str]:
        types = self.summary["types"]
        return list(types if self._hidden is None else self.held("filetype", types))

    def has_several_hosts(self) -> bool:
        if self._hidden is None or self.summary["hosts"] < 2:
            return bool(self.summary["hosts"] > 1)
        return len(self.counts(self.select(AllOf()), "host")) > 1

    def _removed(self) -> Matches | None:
        """A publisher's removals hide its own pages only."""
        single, hiding = set(), list[Condition]()
        for publisher, url, is_prefix in self.overlay.removals:
            if is_prefix:
                hiding.append(AllOf([covered_by([Removal(url, True)]), PublishedBy(publisher)]))
            else:
                single.add((publisher, url))
        found = self._at({url for _, url in single}, ())
        ids = [document.id for url, document in found if (document.publisher, url) in single]
        return (self.reader.select(AnyOf([*hiding, Among(ids)])) or None) if hiding or ids else None

    def _at(
        self, urls: Collection[str], but: Sequence[Condition]
    ) -> Iterator[tuple[str, StoredDocument]]:
        """Yield each of the addresses with every document that has it, as its own or an alias."""
        if not urls:
            return
        known = AllOf([AnyOf([At(urls), Keyword("aliases", urls)])], but)
        for document in self.documents(self.reader.select(known)):
            names = [document.url, *document.aliases()]
            yield from ((url, document) for url in names if url in urls)

    def select(self, condition: Condition) -> Matches:
        if self._withholds_quotes:
            from searchkit.index.withholding import without_withheld_quotes

            condition = without_withheld_quotes(self, condition)
        return self.select_with_quotes(condition)

    def select_with_quotes(self, condition: Condition) -> Matches:
        return self.reader.select(AllOf([condition], self._hidden_documents()))

    def _hidden_documents(self) -> list[Condition]:
        return [] if self._hidden is None else [self._hidden]

    def published_here(self) -> PublishedBy:
        """Return the condition that a document was published by this machine."""
        return PublishedBy(self.reader.publisher)

    def find(self, urls: Iterable[str]) -> dict[str, StoredDocument]:
        """Return the document at each address. Of two publishers', this machine's is meant."""
        wanted = set(filter(self._may_read, urls))  # an open page may have an alias that is not
        found = list(self._at(wanted, self._hidden_documents()))
        return dict(sorted(found, key=lambda pair: self.is_own(pair[1])))

    def is_own(self, document: StoredDocument) -> bool:
        return document.publisher == self.reader.publisher

    def _bonuses(self) -> dict[int, int]:
        """Return the bonuses by document. A publisher's act on its own pages only."""
        given = self.overlay.bonuses
        return {
            document.id: given[document.publisher, url]
            for url, document in self._at({url for _, url in given}, self._hidden_documents())
            if (document.publisher, url) in given
        }

    def linked(self, terms: Sequence[Term]) -> Condition:
        """Return the condition that links from a page that is not hidden give one of the terms."""
        condition = Linked(terms)
        if self._hidden is None or not terms:
            return condition
        referrers: dict[int, set[tuple[str, int]]] = {}
        for document in self.documents(self.select(condition)):
            in_language = (term for language, term in terms if language == document.stemmer)
            referrers[document.id] = {
                (document.publisher, page)
                for term in in_language
                for page in document.referrers().get(term, ())
            }
        pages = {str(page) for of_target in referrers.values() for _, page in of_target}
        hidden = self.reader.select(AllOf([Keyword("page", pages), self._hidden])) if pages else ()
        gone = {(document.publisher, document.page) for document in self.documents(hidden)}
        return AllOf(
            [condition],
            [Among([target for target, of_target in referrers.items() if of_target <= gone])],
        )

    def word_counts(self, words: Iterable[str]) -> dict[str, int]:
        """Return how many documents hold each word, for those that any does."""
        return self.only_visible(self.reader.vocabulary.counts(words))

    def words_starting(self, prefix: str, most: int) -> dict[str, int]:
        """Return the commonest words that start so, the commonest first."""
        if self._hidden is None and self.reader.vocabulary.is_exact:
            return self.reader.vocabulary.starting(prefix, most)
        wanted = 2 * most
        while True:
            found = self.reader.vocabulary.starting(prefix, wanted)
            visible = sorted(self.only_visible(found).items(), key=lambda pair: (-pair[1], pair[0]))
            if len(visible) >= most or len(found) < wanted:
                return dict(visible[:most])
            wanted *= 8

    def unchecked_words_starting(self, prefix: str, most: int) -> list[str]:
        """Return words to search for, never to show: some may be of hidden pages."""
        return list(self.reader.vocabulary.starting(prefix, most))

    def unchecked_words_near(self, word: str, edits: int) -> dict[str, int]:
        """Return words to choose among. Pass those that are chosen through `only_visible`."""
        return self.reader.vocabulary.near(word, edits)

    def only_visible(self, counts: dict[str, int]) -> dict[str, int]:
        """Return the counts of words, less the documents that are hidden or replaced."""
        if self._hidden is None and self.reader.vocabulary.is_exact:
            return counts
        return {
            word: min(count, counts[word]) for word, count in self.held("words", counts).items()
        }
