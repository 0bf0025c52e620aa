def sketch_of(blocks: list[str], most: int) -> bytes:
    """Return a hash of each of the first sentences, in four bytes, without case or signs."""

def share_in(text: str, sketch: bytes) -> float:
    """Return the share of a text's letters that stand in sentences which the sketch has."""

def shape_of(text: str, but: str) -> str:
    """Return a hash of the set of a text's words, less those with digits and those of `but`."""
