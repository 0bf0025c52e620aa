def hash_of(text: str) -> int: ...
def sketch_of(blocks: list[str], most: int) -> bytes:
    """Return a hash of each of the first sentences, in four bytes, without case or signs."""

def share_in(text: str, sketch: bytes) -> float:
    """Return the share of a text's letters that stand in sentences which the sketch has."""

def shape_of(text: str, but: str) -> str:
    """Return a hash of the set of a text's words, less those with digits and those of `but`."""

def known_blocks(blocks: list[str], start: int, end: int, sketch: bytes, least: float) -> list[int]:
    """Return the numbers of the blocks in a range that have at least this share in the sketch."""

def has_any(sketch: bytes, texts: list[str]) -> bool:
    """Return True if the sketch has all of one of the texts."""
