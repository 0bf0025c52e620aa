"""Looks up the share of its score that a listing, or a page of an old version, loses."""

from __future__ import annotations

from searchkit.index import schema
from searchkit.search.query.terms import QueryTerms
from searchkit.text import versions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_NAMED = "named"


class Demotions:
    def __init__(self, query_terms: QueryTerms) -> None:
        lexicon = query_terms.lexicon
        named = filter(None, map(versions.name_of, query_terms.text.split()))
        causes = {
            schema.LISTING: [schema.LISTING],
            schema.OLD_VERSION: [schema.OLD_VERSION],
            _NAMED: list(map(schema.version_term, named))[:4],
        }
        groups = [
            [(key, term) for key in lexicon.analysers for term in terms]
            for terms in causes.values()
        ]
        found = zip(causes, lexicon.index.postings(groups, ["demotion"]), strict=True)
        self.lists = {cause: lists["demotion"] for cause, lists in found if lists}
        self.shares: dict[int, dict[str, float]] = {}  # of the measured documents that lose any

    def take(self, documents: list[int], impacts: Sequence[Sequence[int]]) -> None:
        """`impacts` are those of the documents in each of `lists`."""
        for document, *own in zip(documents, *impacts, strict=True) if impacts else ():
            if any(own):
                shares = {
                    cause: impact / schema.MAX_IMPACT
                    for cause, impact in zip(self.lists, own, strict=True)
                    if impact
                }
                if shares.pop(_NAMED, 0):  # the query asks for that version
                    del shares[schema.OLD_VERSION]
                self.shares[document] = shares

    def losses(self, document: int, score: float) -> dict[str, float]:
        """Return what each cause takes from a score, as negative parts of it."""
        parts = {}
        for cause, share in self.shares.get(document, {}).items():
            parts[cause] = -score * share
            score += parts[cause]
        return parts

    def lowered(self, document: int, score: float) -> float:
        return (
            score + sum(self.losses(document, score).values()) if document in self.shares else score
        )
