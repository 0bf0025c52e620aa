from collections.abc import Callable

class Part:
    """A run of letters and digits inside a word."""

    text: str
    start: int
    end: int
    unspaced: bool  # it is in a script without spaces

def split(text: str) -> list[str]:
    """Return the words of a text, without the punctuation around them."""

def compounds(word: str) -> list[list[Part]]:
    """Return a word's parts, grouped where hyphens, underscores or apostrophes join them."""

def emoji_in(word: str) -> list[list[Part]]:
    """Return each emoji as a compound."""

def humps(text: str) -> list[str]:
    """Return the words inside `camelCase` or `sha256`, or none if there is only one."""

class Analysed:
    """Remembers what `analyse` gives for the `most` words that are not longer than `longest`."""

    def __init__(
        self,
        analyse: Callable[[str], tuple[list[str], list[int], list[tuple[int, list[str]]]]],
        most: int,
        longest: int,
    ) -> None: ...
    def terms_in(self, text: str) -> list[str]:
        """Return a text's terms in order."""

    def held_by(self, text: str) -> list[str]:
        """Return all the terms of a text, including those of its variants."""
