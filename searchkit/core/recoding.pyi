from collections.abc import Container, Iterable, Mapping

from searchkit.core.postings import PostingList

class Layout:
    """The numbers of `layout.pxd` that a browser needs to read hits."""

    new_lane: int
    variant_room: int

class Recoder:
    """Keeps the postings that have an impact in the field `main`, with their hits in `lanes`.

    A posting is its document's number less the one before it, times 4, plus 2 if it has other
    impacts, plus 1 if it has no hits; a byte for its impact; and the weighted sum of the others.
    Its hits are their size, and then as in `layout.pxd`.
    """

    def __init__(
        self,
        numbers: dict[int, int],
        gaps: dict[int, list[tuple[int, int]]],
        main: int,
        weights: Mapping[int, float],
        lanes: int,
    ) -> None:
        """`numbers` has the wanted documents, and `gaps`, by number, the positions to leave out."""

    def recode(
        self, lists: Iterable[PostingList], dropped: Container[int], piece_size: int
    ) -> tuple[int, bytes, list[tuple[int, bytes]]]:
        """Return the count, the postings, and the hits in pieces, each with its first posting."""
