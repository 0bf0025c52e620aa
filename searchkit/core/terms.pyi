from collections.abc import Iterable

class WordSet:
    def __init__(self, words: Iterable[str]) -> None: ...
    def found_in(self, text: str) -> set[str]:
        """Return those that stand between the spaces of a text."""
