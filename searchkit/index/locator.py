"""A document's locator tells which of its passages hold a term, so that only those are read.

It is a sorted array of 32-bit entries. From the top, an entry holds some bits of the term's hash,
the passage's number, and the kind of block that the term stands in. A long document's array is
split into buckets by further bits of the hash, so a look-up reads a few kilobytes of any page. Two
terms may share a hash, which costs no more than reading a passage in vain.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

# Where a term stands in a passage, at best.
IN_LINK, IN_TEXT, IN_LABEL = range(3)
PLACE_BITS = 2
BUCKET_ENTRIES = 1_000
_ENTRY = 0xFFFFFFFF


class Places:
    """The passages that hold one term, in order.

    `entry - base` is a passage's number shifted left by PLACE_BITS, plus the term's place there.
    """

    __slots__ = ("base", "entries")

    def __init__(self, entries: Sequence[int], base: int = 0) -> None:
        self.entries = entries
        self.base = base

    def numbers(self) -> list[int]:
        return [entry - self.base >> PLACE_BITS for entry in self.entries]


def hash_of(term: str) -> int:
    return crc32(term.encode())


def name_term(name_key: str) -> str:
    """Return the term under which a locator has the passages that bear this name."""
    return "=" + name_key


def _low_bits(passages: int) -> int:
    return max(passages - 1, 0).bit_length() + PLACE_BITS


def build(passages: Sequence[Mapping[str, int]], hashed: Callable[[str], int]) -> list[bytes]:
    """Return the buckets for passages, each given as its terms with their places."""
    low_bits = _low_bits(len(passages))
    bucket_bits = min((sum(map(len, passages)) // BUCKET_ENTRIES).bit_length(), low_bits)
    keep = -1 << low_bits
    entries: list[int] = []
    for number, places in enumerate(passages):
        low = number << PLACE_BITS
        pairs = zip(map(hashed, places), places.values(), strict=True)
        entries += [digest << bucket_bits & keep | low | place for digest, place in pairs]
    entries.sort()
    if not bucket_bits:
        return [array("I", entries).tobytes()]
    ends = [bisect_left(entries, bucket << 32) for bucket in range((1 << bucket_bits) + 1)]
    cut_off = array("I", map(_ENTRY.__and__, entries))
    return [cut_off[start:end].tobytes() for start, end in zip(ends, ends[1:], strict=False)]


def look_up(term: str, passages: int, buckets: int, read: Callable[[int], bytes]) -> Places:
    """`read` returns a bucket by its number."""
    low_bits = _low_bits(passages)
    bucket, base = divmod(crc32(term.encode()) * buckets >> low_bits << low_bits, 1 << 32)
    entries = memoryview(read(bucket)).cast("I")
    first = bisect_left(entries, base)
    return Places(entries[first : bisect_left(entries, base + (1 << low_bits), first)], base)
