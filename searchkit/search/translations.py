"""Folds the translations and the versions of a page into one result, and picks one to show."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from searchkit.index.conditions import AllOf, Among, Keyword, Matches
from searchkit.index.documents import StoredDocument
from searchkit.index.view import IndexView
from searchkit.search.collecting import Order
from searchkit.search.results import Translation, Version
from searchkit.search.score.signals import Signals
from searchkit.text import editions
from searchkit.text.languages import DEFAULT_LANGUAGE, closest, language_code

FIELD = "translates"
THINNED, MOST_READ, AT_ONCE = 25, 1_000, 10
DAY = 86_400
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
        chosen: list[str],
        words: list[str],
    ) -> None:
        """Languages that were `chosen` in a filter beat those that the reader has `preferred`.

        The query's `words` may name a version.
        """
        self._named = set(map(editions.name_of, words)) - {""}
        self.index, self.matches, self.signals = index, matches, signals
        self._codes, self._commonest = set(map(language_code, chosen)), commonest_language(index)
        self._preferred = preferred
        if chosen:  # the browser still tells which of a language's forms is meant
            forms = [tag for tag in (*chosen, *preferred) if "-" in tag]
            self._preferred = [tag for tag in forms if language_code(tag) in self._codes] + chosen
        self._documents: dict[int, StoredDocument] = {}
        self._families: dict[str, list[StoredDocument]] = {}
        self._matching: set[int] = set()  # of those families
        self._picked: dict[tuple[str, str | None, str | None], StoredDocument | None] = {}
        self.pinned = list(self._firsts(iter(pinned)))

    def by_score(self, order: Order) -> Order:
        return lambda matches: self._firsts(order(self._thinned(matches)), self.pinned)

    def by_value(self, order: Order, name: str, keeps_host: bool) -> Order:
        """A page stands where the translation that is shown does, whose price may be another."""

        def as_shown(matches: Matches) -> Iterator[int]:
            ranked = order(matches)
            while batch := list(islice(ranked, AT_ONCE)):
                for number, shown in zip(batch, self.for_reader(batch, keeps_host), strict=True):
                    if self._value(number, name) == self._value(shown, name):
                        yield number

        return lambda matches: self._firsts(as_shown(matches), self.pinned)

    def _value(self, number: int, name: str) -> object:
        if not (document := self._documents.get(number)):
            return None
        if name == "date":  # of which a result shows the day
            return document.modified and document.modified // DAY
        return document.title if name == "title" else document.field_values().get(name)

    def _key_of_each(self, numbers: list[int]) -> list[str]:
        known = self._documents
        unread = self.index.documents([number for number in numbers if number not in known])
        known.update((document.id, document) for document in unread)
        return [known[number].translation_key if number in known else "" for number in numbers]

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
        in_order = (document for _, document, _, _ in self.signals.in_order(matches))
        best = list(islice(self._firsts(islice(in_order, MOST_READ)), THINNED))
        others = AllOf([Keyword(FIELD, filter(None, self._key_of_each(best)))], [Among(best)])
        return self.index.select(AllOf([matches], [others]))

    def _read_families(self, keys: list[str]) -> None:
        if not (unread := {key for key in keys if key and key not in self._families}):
            return
        kin = self.index.select(Keyword(FIELD, unread))
        for document in self.index.documents(kin):
            self._families.setdefault(document.translation_key, []).append(document)
            self._documents[document.id] = document
        self._matching.update(self.index.select(AllOf([kin, self.matches])))
        self.signals.measure(kin)

    def for_reader(self, results: list[int], keeps_host: bool) -> list[int]:
        """Return, for each result, the translation to show."""
        keys, picked = self._key_of_each(results), []
        self._read_families(keys)
        for number, key in zip(results, keys, strict=True):
            host = self._documents[number].host if keeps_host and key else None
            is_pinned = key and number in self.pinned
            case = (key, host, self._documents[number].edition if is_pinned else None)
            if case not in self._picked:
                self._picked[case] = self._pick(*case)
            picked.append(best.id if (best := self._picked[case]) else number)
        return picked

    def _pick(self, key: str, host: str | None, pinned: str | None) -> StoredDocument | None:
        """`pinned` is the edition of a page that is pinned."""
        family = [other for other in self._families.get(key, []) if host in (None, other.host)]
        if pinned is not None:  # only the reader's language goes before an editor's choice
            fit = _in_closest(self._preferred, [one for one in family if one.edition == pinned])
        else:
            fit = self._fitting([other for other in family if other.id in self._matching])
            fit = _in_closest(self._preferred, fit) or fit
        return min(fit, key=self._order, default=None)

    def language(self, results: list[int]) -> str | None:
        """Return the reader's language, if one of these results has a translation in it."""
        families = (self._families.get(key, []) for key in self._key_of_each(results))
        translated = [one for own in families if len(set(map(language_of, own))) > 1 for one in own]
        suited = _in_closest(self._preferred, translated)
        return language_code(language_of(suited[0])) if suited else None

    def _fitting(self, family: list[StoredDocument]) -> list[StoredDocument]:
        """Return those that hold the query about as well as the best in the chosen languages."""
        chosen = [other for other in family if language_code(language_of(other)) in self._codes]
        held = {other: self.signals.of(other.id, "coverage") for other in chosen or family}
        least = LEAST_COVERAGE * max(held.values(), default=0)
        return [other for other in held if held[other] >= least]

    def _order(self, document: StoredDocument) -> tuple[object, ...]:
        """A version that is named comes first, then the original, and then the best match."""
        is_named, score = document.edition in self._named, self.signals.sum_of(document.id)
        return not is_named, derivedness(document, self._commonest), -score, document.url

    def others(self, shown: StoredDocument) -> tuple[list[Translation], list[Version]]:
        family = self._families.get(shown.translation_key, [])
        return others_in(family, shown), versions_in(family or [shown], shown)


def _in_closest(preferred: list[str], family: list[StoredDocument]) -> list[StoredDocument]:
    tags = closest(preferred, set(map(language_of, family)))
    return [other for other in family if language_of(other) in tags]


def others_in(family: list[StoredDocument], shown: StoredDocument) -> list[Translation]:
    family = [other for other in family if other.edition == shown.edition]
    codes = [language_code(language_of(other)) for other in family]
    return [
        Translation(language_of(other) if codes.count(code) > 1 else code, other.address)
        for other, code in zip(family, codes, strict=True)
        if other.id != shown.id
    ]


def versions_in(family: list[StoredDocument], shown: StoredDocument) -> list[Version]:
    """Return a page's other versions, the current one first. Some may be mere copies of another."""
    found = {}
    for other in family if shown.edition else ():
        if language_of(other) == language_of(shown):
            found[other.edition] = other.address
            found = editions.versions_among(other.url, other.aliases()) | found
    found.pop(shown.edition, None)
    return [Version(name, found[name]) for name in sorted(found, key=editions.age_of)]


def commonest_language(index: IndexView) -> str:
    counts = index.languages()
    return max(counts, key=lambda code: (counts[code], code == DEFAULT_LANGUAGE), default="")


def derivedness(document: StoredDocument, commonest: str) -> tuple[object, ...]:
    """Return what sorts the original first: outside the folders, or in most pages' language.

    Of several versions that is the current one.
    """
    is_rarer = language_code(language_of(document)) != commonest
    age = editions.age_of(document.edition) if document.edition else ()
    return bool(document.filed_under), is_rarer, "+" in document.language, age
