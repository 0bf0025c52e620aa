"""Reads one sheet of an .xlsx or an .ods file, as the lines of CSV that it would be saved as."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, filterfalse
from types import SimpleNamespace

from searchkit.errors import UsageError
from searchkit.extract.document import Unreadable
from searchkit.extract.format import Original, ReadOptions
from searchkit.extract.office import archives, microsoft, opendocument
from searchkit.extract.rows import privacy
from searchkit.extract.rows.cells import READERS, key_of
from searchkit.extract.rows.choosing import TableChoice
from searchkit.extract.rows.delimited import LINES_TO_HEADER

_HIDDEN_COLUMN = re.compile(rb"""col(?:umn)?\s[^<>]*(?:hidden=["'][1t]|visibility=["']c)""")


def lines_in(body: bytes, choice: TableChoice, largest_row: int) -> Iterator[str]:
    """Return a line for each row that the sheet shows. It may hold line breaks, within quotes."""
    options, original = ReadOptions(max(largest_row, 2 * len(body))), Original("", body)
    try:
        with archives.opened(body, options) as archive:
            names = archive.namelist()
            parts = (name for name in names if name == "content.xml" or "worksheets/" in name)
            hides_columns = any(_HIDDEN_COLUMN.search(archive.read(name)) for name in parts)
        if "content.xml" not in names and "xl/workbook.xml" not in names:
            raise UsageError("the file is an archive, and no workbook", "unpack it")
        reader = opendocument if "content.xml" in names else microsoft
        sheets = reader.sheets_in(original, options, hides_cells=True)
        rows = sheets[choice.among(list(sheets), "sheet")] if sheets or choice.wanted else []
        if rows and hides_columns:
            _check_hidden(rows, reader.sheets_in(original, options, hides_cells=False)[choice.name])
    except Unreadable as error:
        raise UsageError(f"the workbook cannot be read ({error})", "save it again") from None
    width, writer = max(map(len, rows), default=0), csv.writer(SimpleNamespace(write=str))
    return (writer.writerow(row + [""] * (width - len(row))) for row in rows)


def _check_hidden(shown: list[list[str]], whole: list[list[str]]) -> None:
    """Without a column that closes rows, or keeps them out, they would all be public."""
    seen = set(chain(*shown[:LINES_TO_HEADER]))
    for name in filterfalse(seen.__contains__, chain(*whole[:LINES_TO_HEADER])):
        if key_of(name) == READERS or privacy.is_like_readers(name) or privacy.hiding_test(name):
            raise UsageError(
                f"the column {name!r} says which rows are public, and is hidden",
                "show it, and save the file again; nothing was changed",
            )
