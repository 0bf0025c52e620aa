"""Reads one sheet of an .xlsx or an .ods file, as the lines of CSV that it would be saved as."""

import csv
from collections.abc import Iterator
from types import SimpleNamespace

from searchkit.errors import UsageError
from searchkit.extract.document import Unreadable
from searchkit.extract.format import Original, ReadOptions
from searchkit.extract.office import archives, microsoft, opendocument


def lines_in(body: bytes, wanted: str, largest_row: int) -> Iterator[str]:
    """Return a line for each row that the sheet shows. It may hold line breaks, within quotes."""
    options = ReadOptions(max(largest_row, 2 * len(body)))
    try:
        with archives.opened(body, options) as archive:
            is_open_document, is_excel = (
                name in archive.namelist() for name in ("content.xml", "xl/workbook.xml")
            )
        if not (is_open_document or is_excel):
            raise UsageError("the file is an archive, and no workbook", "unpack it")
        reader = opendocument if is_open_document else microsoft
        sheets = reader.sheets_in(Original("", body), options)
    except Unreadable as error:
        raise UsageError(f"the workbook cannot be read ({error})", "save it again") from None
    rows = sheets[chosen_among(list(sheets), wanted, "sheet")] if sheets or wanted else []
    width, writer = max(map(len, rows), default=0), csv.writer(SimpleNamespace(write=str))
    return (writer.writerow(row + [""] * (width - len(row))) for row in rows)


def chosen_among(names: list[str], wanted: str, kind: str) -> str:
    """Return the sheet or the table that --table names, or else the only one."""
    found = [name for name in names if name.lower() == wanted.strip().lower() or not wanted]
    if len(found) == 1:
        return found[0]
    cause = f"there is no {kind} {wanted!r}" if wanted else f"the file has {len(names)} {kind}s"
    raise UsageError(cause, f"give --table with one of: {', '.join(names[:40]) or 'none'}")
