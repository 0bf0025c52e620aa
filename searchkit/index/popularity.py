"""Link popularity: PageRank, as one byte for each document."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

DAMPING = 0.85
MOST_ROUNDS = 30
SETTLED = 0.002
# A page with this many times the least rank gets the whole signal.
FULL_RANK = 200


class LinkGraph:
    """For each document in the order of its id, the documents that link to it, in flat arrays."""

    def __init__(self) -> None:
        self._sources = array("I")
        self._ends = array("Q", [0, 0])  # there is no document 0

    def add(self, sources: Iterable[int]) -> None:
        self._sources.extend(sorted(set(sources)))
        self._ends.append(len(self._sources))

    def ranks(self) -> list[float]:
        """Scaled so that a page that nothing links to has 1."""
        out_links = Counter(self._sources)
        passing = [DAMPING / max(out_links[at], 1) for at in range(len(self._ends) - 1)]
        ranks = [1.0] * len(passing)
        given = passing[:]
        sources = memoryview(self._sources)
        for _ in range(MOST_ROUNDS):
            before = sum(ranks)
            for at, (start, end) in enumerate(pairwise(self._ends)):
                ranks[at] = 1 + sum(map(given.__getitem__, sources[start:end]))
                given[at] = ranks[at] * passing[at]
            if sum(ranks) - before < SETTLED * before:
                break
        return ranks

    def popularity(self) -> bytes:
        return bytes(round(255 * min(math.log(rank, FULL_RANK), 1)) for rank in self.ranks())
