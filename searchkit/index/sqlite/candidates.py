"""Chooses candidates from a generation's postings, with bounded work."""

from __future__ import annotations

from heapq import nlargest

from searchkit.index.postings import Postings, top_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence, Set

# How many postings one pass may read, and how few from one source.
BUDGET = 3_000
LEAST = 150
# A later pass reads this many times as far.
WIDENING = 8

if TYPE_CHECKING:
    Weighted = tuple[Sequence[Postings], float, float]


def best_matches(
    matches: Set[int], sources: Sequence[Weighted], popularity: bytes, wanted: int
) -> list[int]:
    """Return the `wanted` best matches by rough score, filled up with popular ones."""
    if len(matches) <= wanted:
        return list(matches)
    sized = sorted(((sum(map(len, each[0])), each) for each in sources), key=lambda pair: pair[0])
    longest, reach = max((size for size, _ in sized), default=0), 1
    scores = _rough_scores(matches, sized, reach)
    while len(scores) < wanted and reach * LEAST < longest:  # few matches among each list's best
        reach *= WIDENING
        scores = _rough_scores(matches, sized, reach)
    if len(scores) < wanted:
        popular = nlargest(wanted, matches, key=popularity.__getitem__)
        scores = dict.fromkeys(popular, 0.0) | scores
    return sorted(scores, key=scores.__getitem__, reverse=True)[:wanted]


def _rough_scores(
    matches: Set[int], shortest_first: list[tuple[int, Weighted]], reach: int
) -> dict[int, float]:
    """Return rough scores by document. Of a long list, only the top impacts are read."""
    scores: dict[int, float] = {}
    budget = BUDGET * reach
    for done, (size, (lists, step, flat)) in enumerate(shortest_first):
        most = max(budget // (len(shortest_first) - done), LEAST * reach)
        budget -= min(most, size)
        for document, impact in top_in(lists, most):
            if document in matches:
                scores[document] = scores.get(document, 0) + flat + step * impact
    return scores
