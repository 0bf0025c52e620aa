"""Completes a partly typed query, offering only what would find something."""

from __future__ import annotations

from searchkit.search.matching import OWN_COLUMNS, Matcher
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Clause, Node, Words
from searchkit.text import analysis, names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from searchkit.index.interfaces import Matches

MOST = 8
MOST_TITLES = 3
TRIED = 24
LONGEST_QUERY = 200
LONGEST_TITLE = 60


def complete(lexicon: Lexicon, typed: str, hidden: Matches) -> list[str]:
    words = "".join(letter if letter.isprintable() else " " for letter in typed).split()
    if not words or len(typed) > LONGEST_QUERY or not analysis.compounds(words[-1]):
        return []
    *before, last = words
    telling: list[Node] = [
        each
        for each in map(Words, before)
        if analysis.compounds(each.text) and not lexicon.is_stop(each)
    ]
    among = Matcher(lexicon).matches(Clause(required=telling)) - hidden if telling else None
    titles = _titles(lexicon, telling, last, hidden)
    endings = [" ".join([*before, word]) for word in _endings(lexicon, before, last, among, hidden)]
    ordered = titles + endings if before else endings[: MOST - len(titles)] + titles
    return list({analysis.fold(each): each for each in ordered}.values())[:MOST]


def _endings(
    lexicon: Lexicon, before: list[str], last: str, among: Matches | None, hidden: Matches
) -> list[str]:
    """Return words that complete `last`, preferring those that occur with the words before."""
    counts = lexicon.db.words_from(analysis.fold(last), TRIED)
    words = [word for word in counts if word not in lexicon.stop_words] or list(counts)
    if among is None and not hidden:
        return words
    lexicon.read_ahead(words)
    scores = {}
    for word in words:
        holding = Matcher(lexicon).matches(Words(word)) - hidden
        if together := len(holding if among is None else holding & among):
            pair = Words(" ".join([*before[-1:], word]), phrase=True)
            adjoining = lexicon.db.holding(lexicon.runs(pair, False), OWN_COLUMNS) if before else ()
            scores[word] = (len(adjoining), together)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _titles(lexicon: Lexicon, telling: list[Node], last: str, hidden: Matches) -> list[str]:
    """Return the titles of the most popular pages whose titles hold the query so far."""
    if len(last) < 2 and not telling:
        return []
    wanted: list[Node] = [
        Words(each.text, ("title",)) for each in telling if isinstance(each, Words)
    ]
    wanted.append(Words(last, ("title",), prefix=True))
    found = Matcher(lexicon).matches(Clause(required=wanted)) - hidden
    best = lexicon.db.most_popular(found, TRIED)
    start = analysis.fold(last)
    titles = []
    for header in sorted(lexicon.db.headers(set(best)), key=lambda each: best.index(each.id)):
        parts = sorted(names.names_in_heading(header.title), key=len)
        fitting = (part for part in parts if _holds(part, [*map(repr, telling), start]))
        titles += [part for part in fitting if len(part) <= LONGEST_TITLE][:1]
    return list(dict.fromkeys(titles))[:MOST_TITLES]


def _holds(title: str, starts: list[str]) -> bool:
    spaced = " " + analysis.fold(title)
    return all(" " + analysis.fold(start) in spaced for start in starts)
