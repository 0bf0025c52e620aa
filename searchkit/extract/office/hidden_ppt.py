"""Takes the hidden shapes out of a .ppt presentation, before its text is read.

Its stream is a tree of records, which [MS-PPT] and [MS-ODRAW] describe.
"""

import struct
from collections.abc import Iterator

from searchkit.extract.office.compound import UNKNOWN, edited

GROUP, SHAPE, PROPERTIES = 0xF003, 0xF004, (0xF00B, 0xF122)
SHAPE_FLAGS, HIDDEN = 0x3BF, 0x20002  # fHidden, and the bit that makes it count
CONTAINER = 0xF  # as a record's version
_HEADER = struct.Struct("<HHI")  # the version and the instance, the type, and the length


def visible_shapes(body: bytes) -> bytes:
    return edited(body, ["PowerPoint Document"], _blank_hidden)


def _records(stream: bytearray, start: int, end: int) -> Iterator[tuple[int, int, int, int]]:
    """Yield each record's first two numbers, and where its data starts and ends."""
    while start + _HEADER.size <= end:
        head, kind, size = _HEADER.unpack_from(stream, start)
        start += _HEADER.size
        yield head, kind, start, min(start + size, end)
        start += size


def _is_hidden(stream: bytearray, start: int, end: int) -> bool:
    for head, kind, first, last in _records(stream, start, end):
        count = min(head >> 4, (last - first) // 6) if kind in PROPERTIES else 0
        for name, value in struct.iter_unpack("<HI", stream[first : first + 6 * count]):
            if name == SHAPE_FLAGS and value & HIDDEN == HIDDEN:
                return True
    return False


def _blank_hidden(stream: bytearray) -> None:
    """A group's first shape stands for the group itself."""
    containers = [(0, 0, len(stream))]
    while containers:
        outer, first, last = containers.pop()
        for head, kind, start, end in _records(stream, first, last):
            if kind == SHAPE and _is_hidden(stream, start, end):
                is_group = outer == GROUP and start == first + _HEADER.size
                start, end = (first, last) if is_group else (start, end)
                blank = _HEADER.pack(0, UNKNOWN, end - start) + bytes(end - start)
                stream[start - _HEADER.size : end] = blank
                if is_group:
                    break
            elif head & 0xF == CONTAINER:
                containers.append((kind, start, end))
