"""Folds the translations of a page into one result, and picks the one for its reader."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from searchkit.index.conditions import AllOf, Among, Keyword, Matches
from searchkit.index.documents import StoredDocument
from searchkit.index.view import IndexView
from searchkit.search.collecting import Order
from searchkit.search.results import Translation
from searchkit.search.score.signals import Signals
from searchkit.text.language_matching import closest
from searchkit.text.languages import DEFAULT_LANGUAGE, language_code

FIELD = "translates"
THINNED, MOST_READ, AT_ONCE = 25, 1_000, 10
LEAST_COVERAGE = 0.8  # of the best translation's, for another to be shown in its place


def language_of(document: StoredDocument) -> str:
    return document.filed_under or document.main_language


class Folding:
    """The translations among one search's matches. A page ranks as its best translation does."""

    def __init__(
        self,
        index: IndexView,
        matches: Matches,
        pinned: list[int],
        signals: Signals,
    ) -> None:
        self.index, self.matches, self.signals = index, matches, signals
        self.language: str | None = None  # the reader's, if a result has a translation in it
        self._keys: dict[int, str] = {}
        self._families: dict[str, list[StoredDocument]] = {}
        self.pinned = list(self._firsts(iter(pinned)))

    def folded_order(self, order: Order, is_by_score: bool) -> Order:
        def folded(matches: Matches) -> Iterator[int]:
            return self._firsts(
                order(self._thinned(matches) if is_by_score else matches), self.pinned
            )

        return folded

    def _key_of_each(self, documents: list[int]) -> list[str]:
        unread = self.index.documents([number for number in documents if number not in self._keys])
        self._keys.update((document.id, document.translation_key) for document in unread)
        return [self._keys.get(document, "") for document in documents]

    def _firsts(self, ranked: Iterator[int], shown: Iterable[int] = ()) -> Iterator[int]:
        """Yield the first of each page's translations, unless one is `shown` already."""
        seen = set(self._key_of_each(list(shown)))
        while batch := list(islice(ranked, AT_ONCE)):
            for document, key in zip(batch, self._key_of_each(batch), strict=True):
                if not (key and key in seen):
                    seen.add(key)
                    yield document

    def _thinned(self, matches: Matches) -> Matches:
        """Return the matches with one translation of each best page, to spare the finalists."""
        in_order = (document for _, document in self.signals.in_order(matches))
        best = list(islice(self._firsts(islice(in_order, MOST_READ)), THINNED))
        others = AllOf([Keyword(FIELD, filter(None, self._key_of_each(best)))], [Among(best)])
        return self.index.select(AllOf([matches], [others]))

    def for_reader(
        self, shown: list[int], preferred: list[str], chosen: list[str], keeps_host: bool
    ) -> list[int]:
        """Return, for each result, the translation to show.

        The languages that were `chosen` in a filter beat those that the reader has `preferred`.
        """
        keys = self._key_of_each(shown)
        kin = self.index.select(Keyword(FIELD, filter(None, keys)))
        hosts = {}
        for document in self.index.documents(kin):
            self._families.setdefault(document.translation_key, []).append(document)
            hosts[document.id] = document.host
        matching = set(self.index.select(AllOf([kin, self.matches])))
        self.signals.measure(kin)
        codes, commonest = set(map(language_code, chosen)), commonest_language(self.index)
        if chosen:  # the browser still tells which of a language's forms is meant
            forms = [tag for tag in (*chosen, *preferred) if "-" in tag]
            preferred = [tag for tag in forms if language_code(tag) in codes] + chosen
        picked = []
        for number, key in zip(shown, keys, strict=True):
            family = self._families.get(key, [])
            if keeps_host:
                family = [other for other in family if other.host == hosts.get(number)]
            if number in self.pinned:  # only the reader's language goes before an editor's choice
                fit = _in_closest(preferred, family)
            else:
                fit = self._fitting([other for other in family if other.id in matching], codes)
                fit = _in_closest(preferred, fit) or fit
            best = min(fit, key=lambda other: self._order(other, commonest), default=None)
            picked.append(best.id if best else number)
        translated = [other for kin in self._families.values() if len(kin) > 1 for other in kin]
        suited = _in_closest(preferred, translated)
        self.language = language_code(language_of(suited[0])) if suited else None
        return picked

    def _fitting(self, family: list[StoredDocument], codes: set[str]) -> list[StoredDocument]:
        """Return those that hold the query about as well as the best in the chosen languages."""
        family = [other for other in family if language_code(language_of(other)) in codes] or family
        held = {other: self.signals.of(other.id)["coverage"] for other in family}
        least = LEAST_COVERAGE * max(held.values(), default=0)
        return [other for other in family if held[other] >= least]

    def _order(self, document: StoredDocument, commonest: str) -> tuple[object, ...]:
        """The original comes first, and then the best match."""
        return derivedness(document, commonest), -self.signals.sums[document.id], document.url

    def others(self, shown: StoredDocument) -> list[Translation]:
        return others_in(self._families.get(shown.translation_key, []), shown)


def _in_closest(preferred: list[str], family: list[StoredDocument]) -> list[StoredDocument]:
    tags = closest(preferred, set(map(language_of, family)))
    return [other for other in family if language_of(other) in tags]


def others_in(family: list[StoredDocument], shown: StoredDocument) -> list[Translation]:
    codes = [language_code(language_of(other)) for other in family]
    return [
        Translation(language_of(other) if codes.count(code) > 1 else code, other.address)
        for other, code in zip(family, codes, strict=True)
        if other.id != shown.id
    ]


def commonest_language(index: IndexView) -> str:
    counts = index.languages()
    return max(counts, key=lambda code: (counts[code], code == DEFAULT_LANGUAGE), default="")


def derivedness(document: StoredDocument, commonest: str) -> tuple[bool, ...]:
    """Return what sorts the original first: outside the folders, or in most pages' language."""
    is_rarer = language_code(language_of(document)) != commonest
    return bool(document.filed_under), is_rarer, "+" in document.language
