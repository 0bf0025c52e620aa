"""Implements the `classic` and `frequency` rankings, which add up points and occurrences."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from searchkit.core.phrases import phrase_positions
from searchkit.index import schema
from searchkit.index.conditions import AllOf, Holding, Matches
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Clause, Node, Words, wanted_words
from searchkit.search.score.tuned import Ranking, Scored, place_of

MATCHED_TERM = 1_000
PLACES = {"text": 1, "keywords": 10, "title": 100, "path": 1_000, "host": 2_000}
ROOT_HOST = 4_000
COUNTED = ("title", "text", "heading")  # the last only where a query names it


class Counted(Ranking):
    """A ranking by scores that every match has been given. `otherwise` scores the pins."""

    def __init__(self, scores: list[Scored], otherwise: Ranking) -> None:
        self.scores = {score.document: score for score in scores}
        self.otherwise = otherwise

    def ranked(self, matches: Matches) -> Iterator[int]:
        known = filter(None, map(self.scores.get, matches))
        return (place[1] for place in sorted(place_of(term.document, term.score) for term in known))

    def scored(self, documents: list[int]) -> list[Scored]:
        return [
            self.scores.get(document) or self.otherwise.scored([document])[0]
            for document in documents
        ]


def classic(
    lexicon: Lexicon, query: Clause, matches: Matches, bonuses: dict[int, int]
) -> list[Scored]:
    """Rank matches by fixed points for each word and for each field that it occurs in."""
    index = lexicon.index
    roots = {
        document.id for document in index.documents(matches) if document.url.split("/", 3)[3] == ""
    }
    parts: dict[int, dict[str, float]] = {
        match: dict.fromkeys(("terms", *PLACES), 0) for match in matches
    }
    wanted = wanted_words(query)
    for words in {repr(term).lower(): term for term in wanted if not term.stands_for}.values():
        runs = lexicon.runs(words, loose=False)
        for synonym in (term for term in wanted if term.stands_for[:1] == [words]):
            runs = {key: runs[key] + more for key, more in lexicon.runs(synonym, False).items()}
        fields = words.fields or (*schema.DEFAULT, "host")
        for document in filter(parts.get, index.select(AllOf([matches, Holding(runs, fields)]))):
            parts[document]["terms"] += MATCHED_TERM
        for place, points in PLACES.items():
            if place not in fields and not ("url" in fields and place in ("path", "host")):
                continue
            for document in filter(
                parts.get, index.select(AllOf([matches, Holding(runs, [place])]))
            ):
                if document not in roots:
                    parts[document][place] += points
                elif place != "path":  # a root has no path: that field holds its host's name
                    parts[document][place] += ROOT_HOST if place == "host" else points
    for document in parts.keys() & bonuses.keys():
        parts[document]["bonus"] = bonuses[document]
    return [Scored(document, shares) for document, shares in parts.items()]


def frequency(lexicon: Lexicon, query: Clause, matches: Matches) -> list[Scored]:
    """Rank matches by how often the query's words occur in them."""
    counters = {words: _counter(lexicon, words) for words in wanted_words(query)}
    scored = []
    for document in matches:
        counts = {words: count_in(document) for words, count_in in counters.items()}
        scored.append(Scored(document, {"occurrences": _combined(query, counts)}))
    return scored


def _counter(lexicon: Lexicon, words: Words) -> Callable[[int], int]:
    """Return what counts the words in a document."""
    runs = [
        [lexicon.index.hits([(language, term)]) for term in run]
        for language, of_language in lexicon.runs(words, loose=False).items()
        for run in of_language
    ]
    fields = [field for field in COUNTED if field in (words.fields or COUNTED[:2])]

    def count_in(document: int) -> int:
        count, hits = 0, [[hits_in(document, 0) for hits_in in run] for run in runs]
        for field in fields:
            written, with_variants = (
                [len(phrase_positions(run, schema.lanes(field, variants=variants))) for run in hits]
                for variants in (False, True)
            )
            # A compound is also among its own variants, and must not count twice.
            count += sum(written) or max(with_variants, default=0)
        return count

    return count_in


def _combined(node: Node, counts: dict[Words, int]) -> int:
    """Return a node's count: the least of its required parts plus the sum of its optional ones."""
    if not isinstance(node, Clause):
        return counts[node] if isinstance(node, Words) else 0
    least = min(
        (_combined(part, counts) for part in node.required if wanted_words(part)), default=0
    )
    return least + sum(_combined(part, counts) for part in node.optional)
