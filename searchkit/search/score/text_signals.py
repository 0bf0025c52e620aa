"""Measures the signals that need a document's text, which only the best few matches get."""

from __future__ import annotations

from operator import itemgetter

from searchkit.index.documents import StoredDocument
from searchkit.search.query.terms import QueryTerm, QueryTerms
from searchkit.search.score.signals import EARLY_PART
from searchkit.search.streams import places_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MOST_PLACES = 150
MOST_LOWERED = 1_000_000  # letters; lowering makes three copies of them
FARTHEST = 60  # letters between two terms that can still be near
WINDOW = 250  # letters of a passage
EARLY = 300  # letters within which half of the reward for an early place is gone


class TextSignals:
    def __init__(self, query_terms: QueryTerms) -> None:
        self.query_terms = query_terms
        typed = [each for each in query_terms.all if each.typed]
        self.telling = [each for each in typed if not each.stop] or typed
        self.total = sum(each.weight for each in self.telling)
        self.several = len(query_terms.typed) > 1
        self.query = query_terms.text.removesuffix("()")

    def narrowing(
        self, values: dict[str, float], document: StoredDocument
    ) -> Iterator[dict[str, float]]:
        """Yield ever tighter upper bounds on a document's signals.

        The first reads only the title, the second also the terms, and the last, which is exact,
        also the text. No signal falls below what the postings gave.
        """
        if not self.total:
            yield values
            return
        in_title = _stands_in(self.query.lower(), document.title.lower())
        text, name = values["text"], values["name"]
        at_best = {"text": text + EARLY_PART, "nearness": float(self.several)}
        yield values | at_best | {"form": _form(1, 1, name, in_title)}

        terms, language = document.terms, document.stemmer
        most = MOST_PLACES if self.several else 1
        places = {each: places_of(terms, each.terms[language], most) for each in self.telling}
        early = sum(each.weight * EARLY / (EARLY + min(at)) for each, at in places.items() if at)
        values["text"] = text + EARLY_PART * early / self.total
        phrase = 1.0
        if self.several:
            in_order = [(at, each) for each in self.telling for at in places[each]]
            in_order.sort(key=itemgetter(0))
            near = 0.65 * _pairs(terms, in_order) + 0.25 * _best_window(in_order)
            phrase = _phrase(self.query_terms, document) if all(places.values()) else 0
            values["nearness"] = near / self.total + 0.1 * phrase
        title = document.title.lower()
        held = [each for each in self.telling if places[each] or each.typed in title]
        may_be_literal = bool(phrase or in_title)
        yield values | {"form": _form(self._share(held), may_be_literal, name, in_title)}

        whole = _Text(document)
        as_typed = self._share([each for each in held if whole.holds_lowered(each.typed)])
        literal = whole.literal(self.query) if may_be_literal else 0
        yield values | {"form": _form(as_typed, literal, name, in_title)}

    def _share(self, query_terms: list[QueryTerm]) -> float:
        return sum(each.weight for each in query_terms) / self.total


def _form(words: float, literal: float, name: float, in_title: bool) -> float:
    """Return the `form` signal, for words with the endings typed and for the query verbatim."""
    return 0.15 * words + literal * (0.35 + 0.4 * name) + 0.1 * in_title


class _Text:
    """A document's title and text, which is unpacked and lowered only if that is needed."""

    def __init__(self, document: StoredDocument) -> None:
        self.document = document
        self._lowered: dict[bool, str] = {}

    def holds(self, words: str) -> bool:
        return _stands_in(words, self.document.title) or _stands_in(words, self.document.text)

    def holds_lowered(self, words: str) -> bool:
        if _stands_in(words, self.document.title.lower()):
            return True
        text, plain = self.document.text, words.isascii()
        if words.islower() and _stands_in(words, text):
            return True
        if plain not in self._lowered:  # lowering bytes is several times as fast
            text = text[:MOST_LOWERED]
            self._lowered[plain] = text.encode().lower().decode() if plain else text.lower()
        return _stands_in(words, self._lowered[plain])

    def literal(self, query: str) -> float:
        """Return 1 if the query occurs verbatim, and less if it does so only ignoring case.

        Case is ignored only for a visitor who typed no capitals.
        """
        return self.holds(query) or 0.7 * (query.islower() and self.holds_lowered(query))


def _pairs(stream: str, in_order: list[tuple[int, QueryTerm]]) -> float:
    """Score proximity: adjacent places of two query terms gain their inverse square distance."""
    gains: dict[QueryTerm, float] = {}
    for (left, one), (right, other) in zip(in_order, in_order[1:], strict=False):
        if one is not other and 0 < right - left < FARTHEST:
            gain = 1 / stream.count(" ", left, right) ** 2
            gains[one] = gains.get(one, 0) + gain
            gains[other] = gains.get(other, 0) + gain
    return sum(query_term.weight * gain / (gain + 1) for query_term, gain in gains.items())


def _best_window(in_order: list[tuple[int, QueryTerm]]) -> float:
    """Return the most weight that one window holds, counting only those with several terms."""
    counts: dict[QueryTerm, int] = {}
    held = best = 0.0
    first = 0
    for at, query_term in in_order:
        counts[query_term] = counts.get(query_term, 0) + 1
        held += query_term.weight * (counts[query_term] == 1)
        while at - in_order[first][0] > WINDOW:
            leaving = in_order[first][1]
            counts[leaving] -= 1
            held -= leaving.weight * (counts[leaving] == 0)
            first += 1
        if held > query_term.weight + 1e-9:
            best = max(best, held)
    return best


def _phrase(query_terms: QueryTerms, document: StoredDocument) -> float:
    terms = [each.terms[document.stemmer] for each in query_terms.typed]
    count = document.terms.count(" " + " ".join(term for each in terms for term in each) + " ")
    return count / (count + 0.5)


def _stands_in(word: str, text: str) -> bool:
    """Return True if one of the word's first occurrences in the text is a whole word."""
    at = text.find(word)
    for _ in range(MOST_PLACES):
        if at < 0:
            break
        end = at + len(word)
        if not (text[at - 1 : at].isalnum() or text[end : end + 1].isalnum()):
            return True
        at = text.find(word, end)
    return False
