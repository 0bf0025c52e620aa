"""Folds the translations of a page into one result, and picks the one for its reader."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from searchkit.index.conditions import AllOf, Among, Keyword, Matches
from searchkit.index.documents import StoredDocument
from searchkit.index.view import IndexView
from searchkit.search.collecting import Order, with_pins
from searchkit.search.results import Translation
from searchkit.search.score.signals import Signals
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
        preferred: list[str],
    ) -> None:
        self.index, self.matches, self.pinned = index, matches, pinned
        self.signals, self.preferred = signals, preferred
        self.language: str | None = None  # the reader's, if a result has a translation in it
        self._keys: dict[int, str] = {}
        self._families: dict[str, list[StoredDocument]] = {}
        sizes = index.counts(with_pins(index, matches, pinned), FIELD)
        pinned_keys = list(filter(None, self._key_of_each(pinned)))
        # How many matches are no result of their own. Each pin is one.
        self.folded = sum(sizes.values()) - len(sizes) - len(pinned_keys) + len(set(pinned_keys))

    def folded_order(self, order: Order, is_by_score: bool) -> Order:
        def folded(matches: Matches) -> Iterator[int]:
            return self._firsts(
                order(self._thinned(matches) if is_by_score else matches), self.pinned
            )

        return folded if self.folded else order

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

    def for_reader(self, shown: list[int]) -> list[int]:
        """Return, for each result, the translation to show. It holds the query about as well."""
        keys = self._key_of_each(shown)
        kin = self.index.select(Keyword(FIELD, filter(None, keys)))
        for document in self.index.documents(kin):
            self._families.setdefault(document.translation_key, []).append(document)
        matching = set(self.index.select(AllOf([kin, self.matches])))
        self.signals.measure(kin)
        commonest = commonest_language(self.index)
        chosen = []
        for number, key in zip(shown, keys, strict=True):
            family = self._families.get(key, [])
            held = {
                other: self.signals.of(other.id)["coverage"]
                for other in family
                if other.id in matching
            }
            least = LEAST_COVERAGE * max(held.values(), default=0)
            fit = [other for other in held if held[other] >= least]
            best = min(fit, key=lambda other: self._order(other, commonest), default=None)
            if (
                number in self.pinned
            ):  # only the reader's own language goes before an editor's choice
                codes = list(map(language_code, self.preferred))
                fit = [other for other in family if language_code(language_of(other)) in codes]
                is_alone = sum(other.id in self.pinned for other in family) == 1
                best = min(
                    fit * is_alone, key=lambda other: self._order(other, commonest), default=None
                )
            chosen.append(best.id if best else number)
        families = [family for family in self._families.values() if len(family) > 1]
        offered = {language_code(language_of(other)) for family in families for other in family}
        self.language = next(filter(offered.__contains__, map(language_code, self.preferred)), None)
        return chosen

    def _order(self, document: StoredDocument, commonest: str) -> tuple[object, ...]:
        """After the reader's comes the original, and then the best match."""
        tag = language_of(document)
        codes = [*map(language_code, self.preferred), language_code(tag)]
        return (
            codes.index(codes[-1]),
            tag not in self.preferred,
            derivedness(document, commonest),
            -self.signals.sums[document.id],
            document.url,
        )

    def others(self, shown: StoredDocument) -> list[Translation]:
        return others_in(self._families.get(shown.translation_key, []), shown)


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
