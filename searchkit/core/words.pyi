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
