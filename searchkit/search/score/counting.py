"""Implements the `classic` and `frequency` rankings, which add up points and occurrences."""

from __future__ import annotations

from searchkit.index.documents import StoredDocument
from searchkit.search.matching import OWN_COLUMNS
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Clause, Node, Words, wanted_words
from searchkit.search.score.tuned import Scored, best_first
from searchkit.search.streams import places_of
from searchkit.text.analysis import split
from searchkit.text.blocks import HEADINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from searchkit.index.interfaces import Matches

CLASSIC_COLUMNS = (*OWN_COLUMNS, "host")
MATCHED_TERM = 1_000
PLACES = {"text": 1, "keywords": 10, "title": 100, "path": 1_000, "host": 2_000}
ROOT_HOST = 4_000
_ALL = 1 << 30


def classic(
    lexicon: Lexicon, query: Clause, matches: Matches, bonuses: dict[int, int]
) -> list[Scored]:
    """Rank matches by fixed points for each word and for each field that it occurs in."""
    db = lexicon.db
    roots = {each.id for each in db.headers(matches) if each.url.split("/", 3)[3] == ""}
    parts: dict[int, dict[str, float]] = {
        each: dict.fromkeys(("terms", *PLACES), 0) for each in matches
    }
    wanted = wanted_words(query)
    for words in {repr(each).lower(): each for each in wanted if not each.stands_for}.values():
        runs = lexicon.runs(words, loose=False)
        for synonym in (each for each in wanted if each.stands_for[:1] == [words]):
            runs = {key: runs[key] + more for key, more in lexicon.runs(synonym, False).items()}
        columns = words.fields or CLASSIC_COLUMNS
        for document in filter(parts.get, db.holding(runs, columns) & matches):
            parts[document]["terms"] += MATCHED_TERM
        for place, points in PLACES.items():
            if place not in columns and not ("url" in columns and place in ("path", "host")):
                continue
            for document in filter(parts.get, db.holding(runs, [place]) & matches):
                if document not in roots:
                    parts[document][place] += points
                elif place != "path":  # a root has no path: that column holds its host's name
                    parts[document][place] += ROOT_HOST if place == "host" else points
    for document in parts.keys() & bonuses.keys():
        parts[document]["bonus"] = bonuses[document]
    return best_first([Scored(document, each) for document, each in parts.items()])


def frequency(lexicon: Lexicon, query: Clause, matches: Matches) -> list[Scored]:
    """Rank matches by how often the query's words occur in them."""
    runs = {words: lexicon.runs(words, loose=False) for words in wanted_words(query)}
    scored = []
    for document in lexicon.db.documents_with_text(matches):
        counts = {
            words: _occurrences(lexicon, document, each[document.stemmer], words.fields)
            for words, each in runs.items()
        }
        scored.append(Scored(document.id, {"occurrences": _combined(query, counts)}))
    return best_first(scored)


def _occurrences(
    lexicon: Lexicon, document: StoredDocument, runs: list[list[str]], fields: tuple[str, ...]
) -> int:
    streams = [(document.terms, document.variants)] if not fields or "text" in fields else []
    labels = [document.title] if not fields or "title" in fields else []
    if "heading" in fields:
        blocks = zip(document.layout().kinds, document.blocks(), strict=True)
        labels += [text for kind, text in blocks if kind in HEADINGS]
    for label in labels:
        terms, variants = lexicon.analysers[document.stemmer].streams(split(label))
        streams.append((" " + terms, " " + variants))
    count = 0
    for terms, variants in streams:
        # A compound is also among its own variants, and must not count twice.
        found = [_count(stream, run) for stream in (terms, variants) for run in runs]
        count += sum(found[: len(runs)]) or max(found, default=0)
    return count


def _count(stream: str, run: list[str]) -> int:
    text = " ".join(run)
    return (
        stream.count(" " + text[:-1])
        if text.endswith("*")
        else len(places_of(stream, [text], _ALL))
    )


def _combined(node: Node, counts: dict[Words, int]) -> int:
    """Return a node's count: the least of its required parts plus the sum of its optional ones."""
    if not isinstance(node, Clause):
        return counts[node] if isinstance(node, Words) else 0
    least = min(
        (_combined(each, counts) for each in node.required if wanted_words(each)), default=0
    )
    return least + sum(_combined(each, counts) for each in node.optional)
