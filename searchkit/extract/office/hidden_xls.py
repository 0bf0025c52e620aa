"""Takes the hidden rows and columns out of an .xls workbook, before its text is read.

The workbook is a stream of records, which [MS-XLS] describes. Those of hidden cells get a type that
no reader knows, so that nothing else has to move.
"""

import io
import struct
from collections.abc import Iterator

from searchkit.extract.document import Unreadable

BOF, FILTER_MODE, ROW, COLUMN_INFO, STRING, MUL_RK = 0x809, 0x9B, 0x208, 0x7D, 0x207, 0xBD
EOF, HYPERLINK, UNKNOWN = 0xA, 0x1B8, 0xFFFF
# Formula, Note, RString, LabelSst, Number, Label, BoolErr and RK start with a row and a column.
_OF_A_CELL = (0x6, 0x1C, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E)


def visible_cells(body: bytes) -> bytes:
    from olefile import OleFileIO

    edited = io.BytesIO(body)
    try:
        with OleFileIO(edited, write_mode=True) as container:
            for name in filter(container.exists, ("Workbook", "Book")):
                stream = bytearray(container.openstream(name).read())
                _blank_hidden(stream)
                container.write_stream(name, bytes(stream))
            return edited.getvalue()
    except (OSError, ValueError, struct.error) as error:
        raise Unreadable(f"the file is damaged: {error}"[:200]) from None


def _records(stream: bytearray) -> Iterator[tuple[int, int, int]]:
    """Yield each record's type, and where its data starts and ends."""
    end = 0
    while end + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, end)
        start, end = end + 4, end + 4 + size
        yield kind, start, end


def _blank_hidden(stream: bytearray) -> None:
    """Rows and columns that are only filtered out or folded away stay, as in an .xlsx file."""
    rows, columns = set[int](), set[int]()
    is_filtered = is_hidden = False
    depth = 0  # a chart has a stream of its own within its sheet's
    for kind, start, end in _records(stream):
        if kind == BOF:
            depth += 1
        elif kind == EOF and (depth := depth - 1) == 0:
            rows, columns, is_filtered = set(), set(), False
        elif kind == FILTER_MODE:
            is_filtered = True
        elif kind == ROW:
            row, flags = struct.unpack_from("<H10xH", stream, start)
            if flags & 0x27 == 0x20 and not is_filtered:  # hidden, and at no outline level
                rows.add(row)
        elif kind == COLUMN_INFO:
            first, last, flags = struct.unpack_from("<HH4xH", stream, start)
            if flags & 0x701 == 1:  # likewise
                columns.update(range(first, min(last, 255) + 1))
        elif kind in (*_OF_A_CELL, MUL_RK, HYPERLINK, STRING):
            if kind != STRING:  # which is the result of the formula before it
                layout = "<H2xH" if kind == HYPERLINK else "<HH"
                row, column = struct.unpack_from(layout, stream, start)
                is_hidden = row in rows or (column in columns and kind != MUL_RK)
            if is_hidden:
                struct.pack_into("<H", stream, start - 4, UNKNOWN)
            elif kind == MUL_RK:  # neighbouring numbers, which can only be set to zero
                for place, at in enumerate(range(start + 6, end - 2, 6), column):
                    if place in columns:
                        stream[at : at + 4] = bytes(4)
