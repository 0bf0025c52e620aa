"""Measures the signals that need a document's text, from the best passages of the finalists."""

from __future__ import annotations

from searchkit.search.query.terms import QueryTerm, QueryTerms
from searchkit.search.reading import Reading
from searchkit.search.score.signals import EARLY_PART

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

PASSAGES = 2
LEAST_SHARE = 0.85  # of what the best passage holds, for another to be read
UNREAD_GAIN = 0.2  # what an unread passage that holds every term counts for: see `_pairs`
FARTHEST = 10  # terms between two that can still be near
WINDOW = 40  # terms of a sentence or two
EARLY = 1.0  # passages within which half of the reward for an early place is gone
_APART = " |" * WINDOW


class TextSignals:
    def __init__(self, query_terms: QueryTerms) -> None:
        self.query_terms = query_terms
        self.telling = [each for each in query_terms.telling if each.typed]
        self.total = sum(each.weight for each in self.telling)
        self.several = len(query_terms.typed) > 1
        self.query = query_terms.text.removesuffix("()")

    def narrowing(self, values: dict[str, float], reading: Reading) -> Iterator[dict[str, float]]:
        """Yield ever tighter upper bounds on a document's signals.

        The first reads only the title, the second also the locator, and the last, which is exact,
        also the best passages. No signal falls below what the postings gave.
        """
        if not self.total:
            yield values
            return
        title = reading.document.title
        lowered = title.lower()
        in_title = _stands_in(self.query.lower(), lowered)
        text, name = values["text"], values["name"]
        at_best = {"text": text + EARLY_PART, "nearness": float(self.several)}
        yield values | at_best | {"form": _form(1, 1, name, in_title)}

        reading.promising()
        in_text = [each for each in self.telling if each in reading.first]
        values["text"] = text + self._early({each: reading.first[each] for each in in_text})
        held = [each for each in self.telling if each in reading.first or each.typed in lowered]
        has_all = len(in_text) == len(self.telling)
        may_be_literal = in_title or has_all or not self.several
        near = 0.9 * self._share(in_text) * (len(in_text) > 1) + 0.1 * has_all * self.several
        form = _form(self._share(held), may_be_literal, name, in_title)
        yield values | {"nearness": near, "form": form}

        best = reading.best(PASSAGES, LEAST_SHARE)
        if near:
            stream = _APART.join([reading.read(number).streams()[0] for number in best])
            least = 0.99 * sum([each.weight for each in in_text])
            full = [number for number, score in reading.scores.items() if score >= least]
            unread = UNREAD_GAIN * len(set(full).difference(best))
            values["nearness"] = self._nearness(stream, in_text, reading.document.stemmer, unread)
        whole, most = title, form
        for own in (reading.read(number).text for number in best) if best else [""]:
            whole += "\n" + own
            lowered = whole.lower()
            as_typed = self._share([each for each in held if _stands_in(each.typed, lowered)])
            literal = _literal(self.query, whole, lowered) if may_be_literal else 0
            if (form := _form(as_typed, literal, name, in_title)) >= most:
                break
        values["text"] = text + self._early({each: reading.start_of(each) for each in in_text})
        yield values | {"form": form}

    def _early(self, starts: dict[QueryTerm, float]) -> float:
        early = sum([each.weight * EARLY / (EARLY + start) for each, start in starts.items()])
        return EARLY_PART * early / self.total

    def _share(self, query_terms: list[QueryTerm]) -> float:
        return sum(each.weight for each in query_terms) / self.total

    def _nearness(self, stream: str, held: list[QueryTerm], language: str, unread: float) -> float:
        wanted = {term: each for each in held for term in each.terms.get(language, ())}
        places = [(at, wanted[term]) for at, term in enumerate(stream.split()) if term in wanted]
        gains = dict.fromkeys(held, unread * (len(held) > 1))
        near = 0.65 * _pairs(places, gains) + 0.25 * _best_window(places)
        count = (
            stream.count(self.query_terms.in_order(language))
            if len(held) == len(self.telling)
            else 0
        )
        return near / self.total + 0.1 * count / (count + 0.5)


def _form(words: float, literal: float, name: float, in_title: bool) -> float:
    """Return the `form` signal, for words with the endings typed and for the query verbatim."""
    return 0.15 * words + literal * (0.35 + 0.4 * name) + 0.1 * in_title


def _literal(query: str, text: str, lowered: str) -> float:
    """Return 1 if the query occurs verbatim, and less if it does so only ignoring case.

    Case is ignored only for a visitor who typed no capitals.
    """
    return _stands_in(query, text) or 0.7 * (query.islower() and _stands_in(query, lowered))


def _pairs(places: list[tuple[int, QueryTerm]], gains: dict[QueryTerm, float]) -> float:
    """Score proximity: adjacent places of two query terms gain their inverse square distance."""
    for (left, one), (right, other) in zip(places, places[1:], strict=False):
        if one is not other and right - left < FARTHEST:
            gain = 1 / (right - left) ** 2
            gains[one] += gain
            gains[other] += gain
    return sum(query_term.weight * gain / (gain + 1) for query_term, gain in gains.items())


def _best_window(places: list[tuple[int, QueryTerm]]) -> float:
    """Return the most weight that one window holds, counting only those with several terms."""
    counts: dict[QueryTerm, int] = {}
    held = best = 0.0
    first = 0
    for at, query_term in places:
        counts[query_term] = counts.get(query_term, 0) + 1
        held += query_term.weight * (counts[query_term] == 1)
        while at - places[first][0] > WINDOW:
            leaving = places[first][1]
            counts[leaving] -= 1
            held -= leaving.weight * (counts[leaving] == 0)
            first += 1
        if held > best and held > query_term.weight + 1e-9:
            best = held
    return best


def _stands_in(word: str, text: str) -> bool:
    """Return True if the word occurs in the text as a whole word."""
    at = text.find(word) if word else -1
    while at >= 0:
        end = at + len(word)
        if not (text[at - 1 : at].isalnum() or text[end : end + 1].isalnum()):
            return True
        at = text.find(word, end)
    return False
