"""The signals that need a document's text, and so are had only for the best few."""

from __future__ import annotations

from searchkit.search.concepts import Concept, Concepts
from searchkit.search.signals import EARLY_PART
from searchkit.store.records import Record

MOST_PLACES = 150
FARTHEST = 60  # letters between two terms that can still be near
WINDOW = 250  # letters of a passage
EARLY = 300  # letters within which half of the reward for an early place is gone


def places_of(stream: str, terms: list[str], most: int = MOST_PLACES) -> list[int]:
    """Where any of the terms stands in a stream."""
    places: list[int] = []
    for term in terms:
        wanted = f" {term} "
        at = stream.find(wanted)
        while at >= 0 and len(places) < most:
            places.append(at)
            at = stream.find(wanted, at + len(term) + 1)
    return places


def add_text_signals(values: dict[str, float], concepts: Concepts, record: Record) -> None:
    """Completes the signals of the postings. None of them falls."""
    telling = [each for each in concepts.all if each.typed and not each.stop]
    telling = telling or [each for each in concepts.all if each.typed]
    total = sum(each.weight for each in telling)
    if not total:
        return
    places = {each: places_of(record.terms, each.terms[record.stemmer]) for each in telling}
    early = sum(each.weight * EARLY / (EARLY + min(at)) for each, at in places.items() if at)
    values["text"] += EARLY_PART * early / total
    values["form"] = _form(concepts, telling, record, values["name"])
    if len(concepts.typed) > 1:
        in_order = sorted(((at, each) for each in telling for at in places[each]), key=_place)
        near = 0.65 * _pairs(record.terms, in_order) + 0.25 * _best_window(in_order)
        values["nearness"] = near / total + 0.1 * _phrase(concepts, record)


def _place(pair: tuple[int, Concept]) -> int:
    return pair[0]


def _pairs(stream: str, in_order: list[tuple[int, Concept]]) -> float:
    """Each concept gains from every neighbour of another, by the inverse square of the distance."""
    gains: dict[Concept, float] = {}
    for (left, one), (right, other) in zip(in_order, in_order[1:], strict=False):
        if one is not other and 0 < right - left < FARTHEST:
            gain = 1 / stream.count(" ", left, right) ** 2
            gains[one] = gains.get(one, 0) + gain
            gains[other] = gains.get(other, 0) + gain
    return sum(concept.weight * gain / (gain + 1) for concept, gain in gains.items())


def _best_window(in_order: list[tuple[int, Concept]]) -> float:
    """The most weight that one passage holds, if that is more than one concept's."""
    counts: dict[Concept, int] = {}
    held = best = 0.0
    first = 0
    for at, concept in in_order:
        counts[concept] = counts.get(concept, 0) + 1
        held += concept.weight * (counts[concept] == 1)
        while at - in_order[first][0] > WINDOW:
            leaving = in_order[first][1]
            counts[leaving] -= 1
            held -= leaving.weight * (counts[leaving] == 0)
            first += 1
        if held > concept.weight + 1e-9:
            best = max(best, held)
    return best


def _phrase(concepts: Concepts, record: Record) -> float:
    terms = [each.terms[record.stemmer] for each in concepts.typed]
    count = record.terms.count(" " + " ".join(term for each in terms for term in each) + " ")
    return count / (count + 0.5)


def _form(concepts: Concepts, telling: list[Concept], record: Record, name: float) -> float:
    """The words with their own endings, and the whole request with its own capitals and signs."""
    text = f"{record.title}\n{record.text}"
    lowered = text.lower()
    held = sum(each.weight for each in telling if _stands_in(each.typed, lowered))
    request = concepts.text.removesuffix("()")
    # A visitor who types no capitals has said nothing about case.
    literal = _stands_in(request, text) or 0.7 * _stands_in(request, lowered)
    in_title = _stands_in(request.lower(), record.title.lower())
    words = held / sum(each.weight for each in telling)
    return 0.15 * words + literal * (0.35 + 0.4 * name) + 0.1 * in_title


def _stands_in(word: str, text: str) -> bool:
    """As a whole word, among its first few occurrences."""
    at = text.find(word)
    for _ in range(MOST_PLACES):
        if at < 0:
            break
        end = at + len(word)
        if not (text[at - 1 : at].isalnum() or text[end : end + 1].isalnum()):
            return True
        at = text.find(word, end)
    return False
