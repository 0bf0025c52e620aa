"""The signals that come from the postings alone, and so can be had for every match."""

from __future__ import annotations

from searchkit.search.concepts import Concepts
from searchkit.store import postings
from searchkit.store.postings import STRONGEST, Postings

_FIELD_SIGNALS = {
    postings.TEXT: "text",
    postings.TITLE: "title",
    postings.HEADING: "headings",
    postings.KEYWORDS: "keywords",
    postings.DESCRIPTION: "description",
    postings.PATH: "url",
    postings.INBOUND: "link_text",
}
# A name that is only part of the request counts for this much of its share.
PART_NAME = 0.55
# This part of the text signal is for how early the words stand, which only finalists get.
EARLY_PART = 0.12
# How many postings one rough pass may read, and how few from one list.
ROUGH_BUDGET = 12_000
ROUGH_LEAST = 300


class Signals:
    def __init__(self, concepts: Concepts, popularity: bytes, shares: dict[str, float]) -> None:
        self.popularity = popularity
        self.shares = shares
        self.has_words = bool(concepts.all)
        # (list, its signal, what a full strength in it adds to that signal)
        self.sources: list[tuple[Postings, str, float]] = [
            (each, _FIELD_SIGNALS[field], concept.weight)
            for concept in concepts.all
            for field, lists in concept.lists.items()
            for each in lists
        ]
        for at, name in enumerate(concepts.names):
            weight = PART_NAME * name.weight if at else 1
            self.sources += [(each, "name", weight) for each in name.lists]

    def rough(self, matches: set[int], bounded: bool) -> dict[int, float]:
        """Scores that are good enough to choose candidates by. A long list gives only its best."""
        scores: dict[int, float] = {}
        budget = ROUGH_BUDGET
        shortest_first = sorted(self.sources, key=lambda source: len(source[0]))
        for done, (source, signal, weight) in enumerate(shortest_first):
            most = max(budget // (len(shortest_first) - done), ROUGH_LEAST)
            pairs = source.strongest(most if bounded else len(source))
            budget -= len(pairs)
            step = weight * self.shares[signal] / STRONGEST
            flat = weight * self.shares["coverage"] if signal == "text" else 0
            for document, strength in pairs:
                if document in matches:
                    scores[document] = scores.get(document, 0) + flat + step * strength
        return scores

    def exact(self, documents: list[int]) -> dict[int, dict[str, float]]:
        """Each signal from 0 to 1."""
        found = {document: dict.fromkeys(self.shares, 0.0) for document in documents}
        for source, signal, weight in self.sources:
            for document, strength in source.among(found):
                values = found[document]
                values[signal] += weight * strength / STRONGEST
                if signal == "text":
                    values["coverage"] += weight
        for document, values in found.items():
            values["name"] = min(values["name"], 1)
            values["coverage"] = min(values["coverage"], 1) ** 2
            # Popularity tells relevant pages apart. It must not lift one that hardly matches.
            relevance = values["text"] ** 0.5 if self.has_words else 1
            values["popularity"] = self.popularity[document] / STRONGEST * relevance
            values["text"] *= 1 - EARLY_PART
        return found
