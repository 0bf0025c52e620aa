"""Implements the `classic` and `frequency` rankings, which add up points and occurrences."""

from __future__ import annotations

from searchkit.index import passages, schema
from searchkit.index.conditions import AllOf, Holding
from searchkit.index.documents import StoredDocument
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Clause, Node, Words, wanted_words
from searchkit.search.score.ranking import Ranking, Scored, place_of
from searchkit.text.analysis import split
from searchkit.text.blocks import BLOCK_END, HEADINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from searchkit.index.conditions import Matches

MATCHED_TERM = 1_000
PLACES = {"text": 1, "keywords": 10, "title": 100, "path": 1_000, "host": 2_000}
ROOT_HOST = 4_000


class Counted(Ranking):
    """A ranking by scores that every match has been given. `otherwise` scores the pins."""

    def __init__(self, scores: list[Scored], otherwise: Ranking) -> None:
        self.scores = {each.document: each for each in scores}
        self.otherwise = otherwise

    def ranked(self, matches: Matches) -> Iterator[int]:
        known = filter(None, map(self.scores.get, matches))
        return (place[1] for place in sorted(place_of(each.document, each.score) for each in known))

    def scored(self, documents: list[int]) -> list[Scored]:
        return [self.scores.get(each) or self.otherwise.scored([each])[0] for each in documents]


def classic(
    lexicon: Lexicon, query: Clause, matches: Matches, bonuses: dict[int, int]
) -> list[Scored]:
    """Rank matches by fixed points for each word and for each field that it occurs in."""
    index = lexicon.index
    roots = {each.id for each in index.documents(matches) if each.url.split("/", 3)[3] == ""}
    parts: dict[int, dict[str, float]] = {
        each: dict.fromkeys(("terms", *PLACES), 0) for each in matches
    }
    wanted = wanted_words(query)
    for words in {repr(each).lower(): each for each in wanted if not each.stands_for}.values():
        runs = lexicon.runs(words, loose=False)
        for synonym in (each for each in wanted if each.stands_for[:1] == [words]):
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
    return [Scored(document, each) for document, each in parts.items()]


def frequency(lexicon: Lexicon, query: Clause, matches: Matches) -> list[Scored]:
    """Rank matches by how often the query's words occur in them."""
    runs = {words: lexicon.runs(words, loose=False) for words in wanted_words(query)}
    scored = []
    for document in lexicon.index.documents(matches):
        counts = {
            words: _occurrences(lexicon, document, each[document.stemmer], words.fields)
            for words, each in runs.items()
        }
        scored.append(Scored(document.id, {"occurrences": _combined(query, counts)}))
    return scored


def _occurrences(
    lexicon: Lexicon, document: StoredDocument, runs: list[list[str]], fields: tuple[str, ...]
) -> int:
    texts = [document.title] if not fields or "title" in fields else []
    if not fields or {"text", "heading"} & set(fields):
        kinds, blocks, _ = passages.joined(_passages_with(lexicon, document, runs))
        if not fields or "text" in fields:
            texts.append(BLOCK_END.join(blocks))
        if "heading" in fields:
            texts += [text for kind, text in zip(kinds, blocks, strict=True) if kind in HEADINGS]
    count = 0
    for text in texts:
        streams = lexicon.analysers[document.stemmer].streams(split(text))
        # A compound is also among its own variants, and must not count twice.
        found = [_count(stream, run) for stream in streams for run in runs]
        count += sum(found[: len(runs)]) or max(found, default=0)
    return count


def _passages_with(
    lexicon: Lexicon, document: StoredDocument, runs: list[list[str]]
) -> Iterator[passages.Passage]:
    stop_terms = lexicon.stop_terms(document.stemmer)
    if any(run[0].endswith("*") or run[0] in stop_terms for run in runs):  # not in the locator
        yield from document.all_passages()
        return
    for number in sorted({number for run in runs for number in document.places(run[0]).numbers()}):
        passage = document.passage(number)
        passage.start = passages.OPENS_BLOCK
        yield passage


def _count(stream: str, run: list[str]) -> int:
    """Spaces are doubled, so that the one between two occurrences serves both."""
    wanted = f" {'  '.join(run)} "
    return f" {stream.replace(' ', '  ')}".count(wanted[:-2] if wanted.endswith("* ") else wanted)


def _combined(node: Node, counts: dict[Words, int]) -> int:
    """Return a node's count: the least of its required parts plus the sum of its optional ones."""
    if not isinstance(node, Clause):
        return counts[node] if isinstance(node, Words) else 0
    least = min(
        (_combined(each, counts) for each in node.required if wanted_words(each)), default=0
    )
    return least + sum(_combined(each, counts) for each in node.optional)
