from collections.abc import Callable, Sequence

class WordTable:
    """The words of one language that have been met. It grows until it is cleared."""

    def __init__(
        self,
        analyse: Callable[
            [str], tuple[Sequence[str], Sequence[int], Sequence[tuple[int, Sequence[str]]]]
        ],
    ) -> None:
        """`analyse` gives a word's terms, where each begins, and its variants.

        A variant is a run of terms, after the place of its compound among the word's terms.
        """

    def __len__(self) -> int: ...
    def clear(self) -> None: ...
    def terms_in(self, text: str) -> list[str]:
        """Return a text's terms in order."""

    def held_by(self, text: str) -> list[str]:
        """Return all the terms of a text, including those of its variants."""
