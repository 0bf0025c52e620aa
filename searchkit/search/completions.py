"""Completes a partly typed query, offering only what would find something."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from searchkit.index import schema
from searchkit.index.conditions import AllOf, Condition, Holding
from searchkit.search.matching import Matcher
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.terms import QueryTerms
from searchkit.search.query.tree import Clause, Node, Words
from searchkit.search.score.signals import Signals
from searchkit.text import analysis, names

MOST = 8
MOST_TITLES = 3
TRIED = 24
LONGEST_QUERY = 200
LONGEST_TITLE = 60


def complete(lexicon: Lexicon, typed: str, narrowing: Sequence[Node]) -> dict[str, str]:
    words = "".join(letter if letter.isprintable() else " " for letter in typed).split()
    if not words or len(typed) > LONGEST_QUERY or not analysis.compounds(words[-1]):
        return {}
    *before, last = words
    content_words: list[Node] = [
        words
        for words in map(Words, before)
        if analysis.compounds(words.text) and not lexicon.is_stop(words)
    ]
    required = [*narrowing, *content_words]
    among = Matcher(lexicon).condition(Clause(required=required)) if required else None
    titles = _titles(lexicon, content_words, last, narrowing)
    written = map(lexicon.as_written, _endings(lexicon, before, last, among)[:MOST])
    endings = [" ".join([*before, word]) for word in written]
    ordered = [*titles, *endings] if before else [*endings[: MOST - len(titles)], *titles]
    distinct = {analysis.fold(completion): completion for completion in ordered}.values()
    return {completion: titles.get(completion, "") for completion in islice(distinct, MOST)}


def _endings(lexicon: Lexicon, before: list[str], last: str, among: Condition | None) -> list[str]:
    """Return words that complete `last`, preferring those that occur with the words before."""
    index = lexicon.index
    counts = index.words_starting(analysis.fold(last), TRIED)
    words = [word for word in counts if word not in lexicon.stop_words] or list(counts)
    if among is None:
        return words
    among, scores = index.select(among), {}
    for word in words:
        if together := len(index.select(AllOf([among, Matcher(lexicon).condition(Words(word))]))):
            pair = lexicon.runs(Words(" ".join([*before[-1:], word]), phrase=True), False)
            adjoining = index.select(Holding(pair, schema.DEFAULT)) if before else ()
            scores[word] = (len(adjoining), together)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _titles(
    lexicon: Lexicon, content_words: list[Node], last: str, narrowing: Sequence[Node]
) -> dict[str, str]:
    """Return the best-linked of the shortest titles that hold the query so far.

    Popularity would let the links of hidden pages choose among them.
    """
    if len(last) < 2 and not content_words:
        return {}
    wanted = [Words(word.text, ("title",)) for word in content_words if isinstance(word, Words)]
    wanted.append(Words(last, ("title",), prefix=True))
    index = lexicon.index
    found = index.select(Matcher(lexicon).condition(Clause([*narrowing, *wanted])))
    shares = dict.fromkeys(lexicon.config.shares, 0.0) | {"title": 1.0}
    shortest = islice(Signals(QueryTerms(lexicon, wanted), shares).in_order(found), TRIED)
    headers = list(index.documents([document for _, document, _, _ in shortest]))
    links = index.held("link", [header.url for header in headers])
    start = analysis.fold(last)
    titles: dict[str, str] = {}
    for header in sorted(
        headers, key=lambda titled: (-links.get(titled.url, 0), len(titled.title))
    ):
        parts = sorted(names.names_in_heading(header.title), key=len)
        fitting = (part for part in parts if _holds(part, [*map(repr, content_words), start]))
        for part in [part for part in fitting if len(part) <= LONGEST_TITLE][:1]:
            titles.setdefault(part, header.address)
    return dict(islice(titles.items(), MOST_TITLES))


def _holds(title: str, starts: list[str]) -> bool:
    spaced = " " + analysis.fold(title)
    return all(" " + analysis.fold(start) in spaced for start in starts)
