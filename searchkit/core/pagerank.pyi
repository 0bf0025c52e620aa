from collections.abc import Iterable, Sequence

class LinkGraph:
    def add(self, sources: Iterable[int]) -> None:
        """Add the next page, given the numbers of those that link to it. The first is 0."""

    def ranks(self, damping: float, most_rounds: int, converged: float) -> Sequence[float]:
        """Return each page's rank, scaled so that a page with no inbound link has 1."""
