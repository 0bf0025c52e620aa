class RareTerms:
    """Keeps so many `terms` of each page: those with the greatest rarity times impact."""

    def __init__(self, pages: int, terms: int) -> None: ...
    def add(self, count: int, postings: bytes) -> None:
        """Take a term's list, as `Recoder` writes it."""

    def most_like(self, page: int, most: int) -> list[tuple[int, float]]:
        """Return the pages with the most of those terms, each with a likeness from 0 to 1.

        The best come first, and the page itself may be among them.
        """
