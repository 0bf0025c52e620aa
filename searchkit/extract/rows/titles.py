"""Makes a row's title from several columns, by a template such as `{First name} {Last name}`.

A template is a column of that name, which is added to the table.
"""

import re
from collections.abc import Collection, Iterable, Mapping

from searchkit.extract.rows.cells import Cell, Columns, as_text, key_of, words_of
from searchkit.text import fields

_COLUMN = re.compile(r"\{([^{}]+)\}")


def columns_in(template: str) -> list[str]:
    """Return the names in a template's braces. Any other column's name has none."""
    return _COLUMN.findall(template)


def of_people(names: Iterable[str]) -> list[str]:
    """Return the template of a person's name, if a table has both its parts."""
    by_words = {words_of(name).replace(" ", "_"): name for name in names}
    parts = [
        next((by_words[key] for key in keys if key in by_words), "")
        for keys in (fields.FIRST_NAMES, fields.LAST_NAMES)
    ]
    return ["{{{}}} {{{}}}".format(*parts)] if all(parts) else []


def column_by(template: str, columns: Columns, skipped: Collection[str]) -> list[Cell] | None:
    """Return each row's title; None if the rows have none of the template's columns."""
    keys = (key for key in map(key_of, columns_in(template)) if key not in skipped)
    used = {key: columns[key] for key in keys if key in columns}
    rows = (dict(zip(used, row, strict=True)) for row in zip(*used.values(), strict=True))
    return [_filled(template, row) for row in rows] if used else None


def _filled(template: str, row: Mapping[str, Cell]) -> str:
    def text_of(name: re.Match[str]) -> str:
        cell = row.get(key_of(name[1]), "")
        return cell if isinstance(cell, str) else "".join(map(as_text, cell[:1]))

    title = _COLUMN.sub(text_of, template).replace("()", "") if any(row.values()) else ""
    return " ".join(title.split()).strip(",- ")
