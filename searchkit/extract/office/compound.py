"""Takes what an .xls or a .ppt file hides out of it, before its text is read.

Such a compound file holds streams of records, which [MS-XLS], [MS-PPT] and [MS-ODRAW] describe.
Hidden cells and shapes get a type that no reader knows, so that nothing else has to move.
"""

import io
import struct
from collections.abc import Callable, Iterable, Iterator

from searchkit.extract.document import Unreadable
from searchkit.extract.office.ooxml import hidden_by_hand

UNKNOWN = 0xFFFF  # a type of record that no reader knows

# Of a workbook:
BOF, EOF, NAME, FILTER_MODE, ROW, COLUMN_INFO = 0x809, 0xA, 0x18, 0x9B, 0x208, 0x7D
STRING, MUL_RK, HYPERLINK = 0x207, 0xBD, 0x1B8
# Formula, Note, RString, LabelSst, Number, Label, BoolErr and RK start with a row and a column.
_OF_A_CELL = (0x6, 0x1C, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E)
_FILTER_RANGE = b"\x00\x0d\x3b"  # the built-in name _FilterDatabase, and then an area

Record = tuple[int, int, int]  # its type, and where its data starts and ends

# Of a presentation, whose records are a tree:
GROUP, SHAPE, PROPERTIES = 0xF003, 0xF004, (0xF00B, 0xF122)
SHAPE_FLAGS, HIDDEN = 0x3BF, 0x20002  # fHidden, and the bit that makes it count
CONTAINER = 0xF  # as a record's version
_HEADER = struct.Struct("<HHI")  # the version and the instance, the type, and the length


def visible_cells(body: bytes) -> bytes:
    return _edited(body, ("Workbook", "Book"), _edit_sheets)


def visible_shapes(body: bytes) -> bytes:
    return _edited(body, ["PowerPoint Document"], _blank_shapes)


def _edited(body: bytes, names: Iterable[str], edit: Callable[[bytearray], None]) -> bytes:
    """`edit` must keep a stream's length."""
    from olefile import OleFileIO

    file = io.BytesIO(body)
    try:
        with OleFileIO(file, write_mode=True) as container:
            for name in filter(container.exists, names):
                stream = bytearray(container.openstream(name).read())
                edit(stream)
                container.write_stream(name, bytes(stream))
            return file.getvalue()
    except (OSError, ValueError, struct.error) as error:
        raise Unreadable(f"the file is damaged: {error}"[:200]) from None


def _substreams(stream: bytearray) -> Iterator[list[Record]]:
    """Yield the workbook's own records, and then each sheet's. A chart's lie within its sheet's."""
    records, depth, end = list[Record](), 0, 0
    while end + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, end)
        records.append((kind, end + 4, end := end + 4 + size))
        if kind == BOF:
            depth += 1
        elif kind == EOF and (depth := depth - 1) == 0:
            yield records
            records = []
    yield records


def _edit_sheets(stream: bytearray) -> None:
    filters: dict[int, range] = {}  # the rows that each sheet's filter covers
    for sheet, records in enumerate(_substreams(stream)):
        rows: dict[int, tuple[int, bool]] = {}
        columns: dict[int, tuple[int, bool]] = {}
        filtered = range(0)
        for kind, start, _ in records:
            if kind == NAME and stream[start + 14 : start + 17] == _FILTER_RANGE:
                number, first, last = struct.unpack_from("<8xH9xHH", stream, start)
                filters[number] = range(first, last + 1)
            elif kind == FILTER_MODE:
                filtered = filters.get(sheet, filtered)
            elif kind == ROW:
                row, flags = struct.unpack_from("<H10xH", stream, start)
                rows[row] = flags & 7, bool(flags & 0x20)
            elif kind == COLUMN_INFO:
                first, last, flags = struct.unpack_from("<HH4xH", stream, start)
                span = range(first, min(last, 255) + 1)
                columns |= dict.fromkeys(span, (flags >> 8 & 7, bool(flags & 1)))
        _blank_cells(stream, records, hidden_by_hand(rows, filtered), hidden_by_hand(columns))


def _blank_cells(
    stream: bytearray, records: list[Record], rows: set[int], columns: set[int]
) -> None:
    is_hidden = False
    for kind, start, end in records if rows or columns else ():
        if kind in (*_OF_A_CELL, MUL_RK, HYPERLINK):
            row, column = struct.unpack_from("<H2xH" if kind == HYPERLINK else "<HH", stream, start)
            is_hidden = row in rows or (column in columns and kind != MUL_RK)
        elif kind != STRING:  # which is the result of the formula before it
            continue
        if is_hidden:
            struct.pack_into("<H", stream, start - 4, UNKNOWN)
        elif kind == MUL_RK:
            _drop_numbers(stream, start, end, columns)


def _drop_numbers(stream: bytearray, start: int, end: int, columns: set[int]) -> None:
    """One record holds neighbouring numbers. Those that are left move together."""
    row, first = struct.unpack_from("<HH", stream, start)
    starts = enumerate(range(start + 4, end - 2, 6), first)
    kept = [stream[at : at + 6] for column, at in starts if column not in columns]
    data = struct.pack("<HH", row, first) + b"".join(kept)
    data += struct.pack("<H", max(first + len(kept) - 1, 0))
    if spare := end - start - len(data):
        shorter = struct.pack("<HH", MUL_RK if kept else UNKNOWN, len(data)) + data
        stream[start - 4 : end] = (
            shorter + struct.pack("<HH", UNKNOWN, spare - 4) + bytes(spare - 4)
        )


def _shape_records(stream: bytearray, start: int, end: int) -> Iterator[tuple[int, int, int, int]]:
    """Yield each record's first two numbers, and where its data starts and ends."""
    while start + _HEADER.size <= end:
        head, kind, size = _HEADER.unpack_from(stream, start)
        start += _HEADER.size
        yield head, kind, start, min(start + size, end)
        start += size


def _is_hidden_shape(stream: bytearray, start: int, end: int) -> bool:
    for head, kind, first, last in _shape_records(stream, start, end):
        count = min(head >> 4, (last - first) // 6) if kind in PROPERTIES else 0
        for name, value in struct.iter_unpack("<HI", stream[first : first + 6 * count]):
            if name == SHAPE_FLAGS and value & HIDDEN == HIDDEN:
                return True
    return False


def _blank_shapes(stream: bytearray) -> None:
    """A group's first shape stands for the group itself."""
    containers = [(0, 0, len(stream))]
    while containers:
        outer, first, last = containers.pop()
        for head, kind, start, end in _shape_records(stream, first, last):
            if kind == SHAPE and _is_hidden_shape(stream, start, end):
                is_group = outer == GROUP and start == first + _HEADER.size
                start, end = (first, last) if is_group else (start, end)
                blank = _HEADER.pack(0, UNKNOWN, end - start) + bytes(end - start)
                stream[start - _HEADER.size : end] = blank
                if is_group:
                    break
            elif head & 0xF == CONTAINER:
                containers.append((kind, start, end))
