from collections.abc import Iterable

class Damaged(Exception):
    """Stored bytes are not as they were written."""

def sealed(number: int, data: bytes) -> bytes:
    """Return the block to store under this number: the data and a checksum."""

def unsealed(number: int, block: object) -> bytes:
    """Return the data of a stored block, or raise Damaged."""

def pack_rising(numbers: Iterable[int]) -> bytes: ...
def unpack_rising(packed: bytes) -> list[int]: ...
def pack_pieces(pieces: Iterable[bytes]) -> bytes: ...
def unpack_pieces(packed: bytes) -> list[bytes]: ...
def sortable(number: float) -> str:
    """Return a text that sorts as the number does."""

def number_of(sorted_as: str) -> float:
    """Undo `sortable`."""
