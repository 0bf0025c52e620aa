class Passage:
    start: str
    anchor: str
    title: str  # of its section; empty where a result should link to the page's top
    kinds: str  # a letter for each block
    blocks: list[str]
    # Where each position stands in its text, packed. None once quotes have been taken out.
    offsets: bytes | None

    def __init__(self, stored: str, offsets: bytes | None) -> None: ...

def passage_in(group: bytes, number: int) -> Passage:
    """A group is pieces: the text of each of its passages, and then the offsets of each."""
