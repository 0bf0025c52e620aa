LONGEST_BLOCK: int

def cut(
    page_title: str, kinds: str, blocks: list[str], anchors: list[str]
) -> tuple[list[bytes], list[int]]:
    """Return the passages of a text, and their lengths with a character after each block."""

def pieces_of(text: str) -> list[str]:
    """Return a long block in pieces that end with a sentence, or else a word, and join up again."""
