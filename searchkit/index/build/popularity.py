"""Computes link popularity: PageRank, as one byte for each document."""

import math
from array import array
from collections.abc import Iterable, Sequence
from itertools import pairwise

DAMPING = 0.85
MOST_ROUNDS = 30
CONVERGED = 0.002
# A page with this many times the least rank gets the whole signal.
FULL_RANK = 200


class LinkGraph:
    """The inbound links of each document, in order of id, kept in flat arrays."""

    def __init__(self) -> None:
        self._sources = array("I")
        self._ends = array("Q", [0, 0])  # there is no document 0

    def add(self, sources: Iterable[int]) -> None:
        """Add the next document, given the ids of those that link to it."""
        self._sources.extend(sorted(set(sources)))
        self._ends.append(len(self._sources))

    def ranks(self) -> Sequence[float]:
        """Return PageRank by document id, scaled so that a page with no inbound link has 1."""
        out_links = array("I", [0]) * (len(self._ends) - 1)
        for source in self._sources:
            out_links[source] += 1
        passing = array("d", (DAMPING / max(count, 1) for count in out_links))
        ranks = array("d", [1]) * len(passing)
        given = passing[:]
        sources = memoryview(self._sources)
        for _ in range(MOST_ROUNDS):
            before = sum(ranks)
            for at, (start, end) in enumerate(pairwise(self._ends)):
                ranks[at] = 1 + sum(map(given.__getitem__, sources[start:end]))
                given[at] = ranks[at] * passing[at]
            if sum(ranks) - before < CONVERGED * before:
                break
        return ranks

    def popularity(self) -> bytes:
        """Return a byte for each document id: its rank on a logarithmic scale."""
        return bytes(round(255 * min(math.log(rank, FULL_RANK), 1)) for rank in self.ranks())


class PageGraph(LinkGraph):
    """A link graph over pages of crawl.db, which it numbers from 1 in the order given."""

    def __init__(self, pages: Sequence[int]) -> None:
        super().__init__()
        self.pages = pages
        self.numbers = array("I", [0]) * (max(pages, default=0) + 1)
        for number, page in enumerate(pages, 1):
            self.numbers[page] = number

    def add_listed(self, sources: str) -> None:
        """Add the next page, given the comma-separated ids of the pages that link to it."""
        self.add(self.numbers[int(page)] for page in sources.split(",") if page)
