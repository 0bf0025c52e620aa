"""Writes a report's rows as CSV."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def as_csv(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> str:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(columns)
    writer.writerows([_inert(row.get(column)) for column in columns] for row in rows)
    return output.getvalue()


def _inert(cell: object) -> object:
    """Put an apostrophe before a cell that begins like a formula, which a spreadsheet would run."""
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r\n＝＋－＠"))
    return f"'{cell}" if risky else cell
