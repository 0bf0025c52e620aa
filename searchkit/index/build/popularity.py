"""Computes link popularity: PageRank, as one byte for each document."""

import math
from array import array
from collections.abc import Sequence

from searchkit.core.pagerank import LinkGraph
from searchkit.index.feed import InboundLinks

DAMPING = 0.85
MOST_ROUNDS = 30
CONVERGED = 0.002
# A page with this many times the least rank gets the whole signal.
FULL_RANK = 200


class PageGraph:
    """The links between pages of crawl.db, which it numbers from 1 in the order given."""

    def __init__(self, pages: Sequence[int]) -> None:
        self.pages = pages
        self.numbers = array("I", [0]) * (max(pages, default=0) + 1)
        for number, page in enumerate(pages, 1):
            self.numbers[page] = number
        self._graph = LinkGraph()
        self._graph.add([])  # there is no document 0

    def add(self, links: InboundLinks) -> None:
        """Add the next page."""
        self._graph.add(map(self.numbers.__getitem__, links.pages()) if links.sources else ())

    def popularity(self) -> bytes:
        """Return a byte for each number: its rank on a logarithmic scale."""
        ranks = self._graph.ranks(DAMPING, MOST_ROUNDS, CONVERGED)
        return bytes(round(255 * min(math.log(rank, FULL_RANK), 1)) for rank in ranks)
