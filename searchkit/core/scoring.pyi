from collections.abc import Iterable, Mapping, Sequence

from searchkit.core.docsets import DocSet
from searchkit.core.postings import PostingList

class Scorer:
    """A score is the sum of each signal times its share, less a part for each loss.

    Signals and then losses are slots. A source adds its weight times a document's impact in a
    field, from 0 to 1, to that field's slot. Of several lists, the greatest impact counts. No
    signal goes above 1, and no loss below 0. Of the first three, a source can feed only `text`:

        0  text
        1  coverage: the square of the weight of the sources of `text` that hold the document,
           or 1 if there is none, so that losses still order the matches
        2  popularity: the document's own, times the root of `text` if that has any source
    """

    def __init__(
        self,
        sources: Iterable[tuple[Iterable[PostingList | None], Mapping[int, int], float]],
        shares: Sequence[float],
        losses: int,
        popularity: bytes,
    ) -> None:
        """A source is lists, slots by field, and a weight. `popularity` has a byte for each id."""

    def best(self, matches: DocSet, most: int) -> list[tuple[float, int, float, list[float]]]:
        """Return the best matches in order, as `Measured` in index/interfaces.py has them."""
