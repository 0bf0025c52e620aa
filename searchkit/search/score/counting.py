"""Implements the `classic` and `frequency` rankings, which add up points and occurrences."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import starmap

from searchkit.core.phrases import phrase_positions
from searchkit.index import schema
from searchkit.index.conditions import AllOf, Holding, Matches
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Clause, Node, Words, wanted_words
from searchkit.search.score.tuned import Ranking, place_of

MATCHED_TERM = 1_000
PLACES = {"text": 1, "keywords": 10, "title": 100, "path": 1_000, "host": 2_000}
ROOT_HOST = 4_000
COUNTED = ("title", "text", "heading")  # the last only where a query names it
Counts = dict[int, dict[str, float]]  # the parts of each match's score


class Counted(Ranking):
    """A ranking by scores that every match has been given. `otherwise` scores the pins."""

    def __init__(self, counted: Counts, otherwise: Ranking) -> None:
        self.counted = counted
        self.otherwise = otherwise

    def ranked(self, matches: Matches) -> Iterator[int]:
        scores = self.scores([document for document in matches if document in self.counted])
        return (document for _, document in sorted(starmap(place_of, scores.items())))

    def scores(self, documents: list[int]) -> dict[int, float]:
        pins = self.otherwise.scores([pin for pin in documents if pin not in self.counted])
        return {
            document: pins[document] if document in pins else sum(self.counted[document].values())
            for document in documents
        }

    def parts(self, document: int) -> dict[str, float]:
        return self.counted.get(document) or self.otherwise.parts(document)


def classic(lexicon: Lexicon, query: Clause, matches: Matches, bonuses: dict[int, int]) -> Counts:
    """Rank matches by fixed points for each word and for each field that it occurs in."""
    index = lexicon.index
    roots = {
        document.id for document in index.documents(matches) if document.url.split("/", 3)[3] == ""
    }
    parts: Counts = {match: dict.fromkeys(("terms", *PLACES), 0) for match in matches}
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
    return parts


def frequency(lexicon: Lexicon, query: Clause, matches: Matches) -> Counts:
    """Rank matches by how often the query's words occur in them."""
    counters = {words: _counter(lexicon, words) for words in wanted_words(query)}
    counted: Counts = {}
    for document in matches:
        counts = {words: count_in(document) for words, count_in in counters.items()}
        counted[document] = {"occurrences": _combined(query, counts)}
    return counted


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
