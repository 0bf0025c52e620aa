"""Makes a row's address, from a pattern with columns in braces or else from its `url`."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from searchkit import urls
from searchkit.errors import UsageError
from searchkit.extract.record import without_entities
from searchkit.extract.rows.cells import Cell, Cells, as_text, key_of, texts_of
from searchkit.extract.rows.survey import Survey

OWN_URL = "{url}"
_COLUMN = re.compile(r"\{([^{}]+)\}")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


class Pattern:
    """A pattern that `is_literal` is one row's own address."""

    def __init__(self, text: str, is_literal: bool = False) -> None:
        self.text = text
        self.columns: list[str] = [] if is_literal else _COLUMN.findall(text)
        self.keys = list(map(key_of, self.columns))
        fixed = (part.replace("{", "{{").replace("}", "}}") for part in _COLUMN.split(text)[::2])
        self._template = "{}".join(fixed)
        example = "https://example.org/p/{id}"
        if text != OWN_URL and not is_literal:
            if not self.columns:
                raise UsageError("--url names no column", f"put one in braces, as in {example}")
            if not re.match(r"(?i)https?://[^/\\?#{}\s]+[/?]", text):
                cure = f"write it like {example}, or name the column of whole addresses `url`"
                raise UsageError("--url must have its scheme and host before any column", cure)

    def fits(self, url: str) -> bool:
        """Return True if this could have made the address."""
        fixed = _COLUMN.split(self.text)[::2]
        return self.text != OWN_URL and bool(
            re.fullmatch("[^/?#]+".join(map(re.escape, fixed)), url)
        )

    def plain_addresses(self, column: Sequence[Cell], longest: int) -> list[str] | None:
        """Return the addresses at once if its one column has only letters and digits, as ids do."""
        texts = texts_of(list(column))
        joined, most = "".join(texts), max(map(len, texts))
        if joined.isascii() and joined.isalnum() and list not in map(type, column) and all(texts):
            example = self._template.format("x" * most)
            if self.text != OWN_URL and urls.is_normal(example) and len(example) <= longest:
                return list(map(self._template.format, texts))
        return None

    def address_of(
        self, cells: Sequence[Cell], surveys: Mapping[str, Survey], longest: int
    ) -> str | ValueError:
        """Return the address that a row's cells in its columns make, or what is wrong with them."""
        try:
            parts = [
                cell
                if type(cell) is str and cell.isalnum() and cell.isascii()
                else self._part(at, cell, surveys)
                for at, cell in enumerate(cells)
            ]
            url = self._template.format(*parts) if parts else self.text
            url = url if urls.is_normal(url) else _normal(url)
        except ValueError as error:
            return error
        if len(url) > longest:
            return ValueError(f"the address is longer than MaxUrlLength, {longest:,}")
        return url

    def _part(self, at: int, cell: Cell, surveys: Mapping[str, Survey]) -> str:
        name, found = self.columns[at], [cell] if isinstance(cell, str) else cell
        if len(found) != 1 or not (text := as_text(found[0])).strip("."):
            raise ValueError(f"the column {name!r} must hold one value, for the address")
        if "E" in text and _ROUNDED.fullmatch(text):
            raise ValueError(f"a spreadsheet has rounded the column {name!r} to {text}")
        text = surveys[self.keys[at]].text_of(without_entities(text))
        return text if self.text == OWN_URL else quote(text, safe="")


def _normal(written: str) -> str:
    has_login = "@" in written and urls.has_login(written)
    is_whole = written.lower().startswith(urls.WEB_SCHEMES) and not has_login
    if not (is_whole and (url := urls.resolve_route(written, written))):
        raise ValueError(f"{written[:200]!r} is no web address, such as https://example.org/a")
    return url


def pattern_for(cells: Cells, patterns: Sequence[Pattern]) -> Pattern:
    """Return the first pattern, unless the row has the columns of only one of the others."""
    fitting = [pattern for pattern in patterns if all(key in cells for key in pattern.keys)]
    if len(fitting) > 1 and fitting[0] is not patterns[0]:
        raise ValueError("the row has no `url`, and the --url of several tables would fit it")
    return (fitting or patterns)[0]
