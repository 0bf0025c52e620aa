"""Reads OpenDocument text, spreadsheets and presentations, as a stream of lxml's events."""

import re
from collections.abc import Mapping
from typing import Any, cast
from zipfile import ZipFile

from lxml import etree

from searchkit.core import blocks
from searchkit.extract import media_types
from searchkit.extract.document import Document, Unreadable
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.office import archives
from searchkit.extract.office.building import Builder

_HREF = "{http://www.w3.org/1999/xlink}href"
_SPACES = ("s", "tab", "line-break")
_NOT_TEXT = (
    "tracked-changes",
    "note-citation",
    "binary-data",
    "forms",
    "table-of-content",
    "date",
    "creator",
)
_SLIDE_FRAME = ("page-number", "date-time", "footer", "header")
_CELLS = ("table-cell", "covered-table-cell")
MOST_COLUMNS = 1 << 14
_GROUPS = ("table-row-group", "table-column-group")
_UNSHOWN = ("none", "printer")
# The properties by which a style hides a sheet, a slide or some text.
_HIDING = {
    "table-properties": ("display", "false"),
    "drawing-page-properties": ("visibility", "hidden"),
    "text-properties": ("display", "none"),
}


def read_opendocument(original: Original, options: ReadOptions) -> Document:
    with archives.opened(original.body, options) as archive, Builder(original, options) as builder:
        _check_is_open(archive)
        if "meta.xml" in archive.namelist():
            meta = archives.parsed(archive, "meta.xml")
            builder.describe(
                archives.text_in(meta, "title"),
                archives.text_in(meta, "initial-creator", "creator"),
                archives.text_in(meta, "date", "creation-date"),
                archives.text_in(meta, "description", "subject"),
                ", ".join(keyword.text or "" for keyword in meta.iter("{*}keyword")),
            )
        _Reader(builder).read(archive)
    return builder.document


FORMAT = Format(media_types.OPENDOCUMENT_TYPES, read_opendocument, revision=5, is_packed=True)


def sheets_in(
    original: Original, options: ReadOptions, hides_cells: bool
) -> dict[str, list[list[str]]]:
    """Return the cells of a spreadsheet, row by row, by the name of each sheet."""
    with archives.opened(original.body, options) as archive:
        _check_is_open(archive)
        reader = _SheetReader(Builder(original, options), hides_cells)
        reader.read(archive)
    return reader.sheets


def _check_is_open(archive: ZipFile) -> None:
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
        raise Unreadable(archives.NEEDS_PASSWORD)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _by_local_name(attributes: Mapping[Any, Any]) -> dict[str, str]:
    return {_local(key): value for key, value in attributes.items()}


class _Reader:
    """The target of lxml's parser. A note or a frame puts paragraphs inside a paragraph."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._open: list[tuple[str, list[str]]] = []  # the paragraphs: each one's kind and pieces
        self._rows: list[list[str]] = []
        self._notes: list[str] = []
        self._skipped = 0  # how deep inside something that is no text
        self._is_spreadsheet = self._is_slide_title = False
        self._slides = 0
        self._folded: list[bool] = []  # for each open group of rows or columns
        self._columns = range(0)  # those of the last column or cell
        self._hidden_columns: list[range] = []
        self._style = ""
        self._hidden_styles: set[str] = set()
        self._hidden_layers: set[str] = set()
        self._sheet: str | None = None  # whose name is yet to be added

    def read(self, archive: ZipFile) -> None:
        if "styles.xml" in archive.namelist():
            self._note_hiding_styles(archives.parsed(archive, "styles.xml"))
        parser = etree.XMLParser(target=cast(Any, self), resolve_entities=False, huge_tree=True)
        with archive.open("content.xml") as content:
            while piece := content.read(1 << 20):
                parser.feed(piece)
        parser.close()

    def _note_hiding_styles(self, styles: etree._Element) -> None:
        """Take the named styles and the layers that hide, which are kept apart from the content."""
        for style in styles.iterfind("{*}styles/{*}style"):
            for element in style.iter("{*}*"):
                self._start_structure(_local(element.tag), _by_local_name(dict(element.items())))
        for layer in styles.iter("{*}layer"):
            attributes = _by_local_name(dict(layer.items()))
            if attributes.get("display") in _UNSHOWN:
                self._hidden_layers.add(attributes.get("name", ""))

    def start(self, tag: str, given: Mapping[str, str]) -> None:
        name = _local(tag)
        attributes = _by_local_name(given) if given else {}
        is_field = name in ("date", "creator") and ":text:" in tag  # which shows in a paragraph
        self._count(name, attributes)
        if (
            self._skipped
            or (name in _NOT_TEXT and not is_field)
            or attributes.get("class") in _SLIDE_FRAME
            or (name not in _HIDING and self._is_hidden(name, attributes))
        ):
            self._skipped += 1
        elif name in ("p", "h"):
            self._open.append((self._kind_of(name, attributes), []))
        elif name in _SPACES:
            self.data(" ")
        elif name == "table-row":
            self._rows.append([])
        elif name == "a":
            self.builder.add_link(given.get(_HREF, ""))
        else:
            self._start_structure(name, attributes)

    def _count(self, name: str, attributes: Mapping[str, str]) -> None:
        """Keep track of slides and columns, hidden ones too."""
        if name == "page":
            self._slides += 1
        elif name in _GROUPS:
            self._folded.append(attributes.get("display") == "false")
        elif name in ("table", "table-row"):
            self._columns = range(0)
            if name == "table":
                self._hidden_columns.clear()
        elif name in ("table-column", *_CELLS):
            repeats = attributes.get("number-columns-repeated", "")
            first = self._columns.stop
            self._columns = range(first, first + (int(repeats) if repeats.isdecimal() else 1))
            if name == "table-column" and self._is_collapsed(attributes):
                self._hidden_columns.append(self._columns)

    def _is_collapsed(self, attributes: Mapping[str, str]) -> bool:
        """A row or a column that is only filtered out, or folded away in a group, is not hidden."""
        return attributes.get("visibility") == "collapse" and not any(self._folded)

    def _is_hidden(self, name: str, attributes: Mapping[str, str]) -> bool:
        if name in _CELLS:
            first, last = self._columns.start, self._columns.stop - 1
            return any(first in column and last in column for column in self._hidden_columns)
        return (
            attributes.get("style-name") in self._hidden_styles
            or attributes.get("display") in _UNSHOWN
            or attributes.get("layer") in self._hidden_layers
            or attributes.get("is-hidden") == "true"
            or (name == "table-row" and self._is_collapsed(attributes))
        )

    def _kind_of(self, name: str, attributes: Mapping[str, str]) -> str:
        if name == "h":
            return min(max(attributes.get("outline-level", "1")[:1], "1"), "6")
        is_title = self._is_slide_title or attributes.get("style-name") == "Title"
        return "2" if is_title else blocks.PARAGRAPH

    def _start_structure(self, name: str, attributes: Mapping[str, str]) -> None:
        if name == "spreadsheet":
            self._is_spreadsheet = True
        elif name == "table" and self._is_spreadsheet:
            self._sheet = attributes.get("name", "")
        elif name == "page":
            self.builder.part = f"slide={self._slides}"
        elif name in ("frame", "custom-shape"):
            self._is_slide_title = attributes.get("class") == "title"
        elif name == "style":
            self._style = attributes.get("name", "")
            if attributes.get("parent-style-name") in self._hidden_styles:
                self._hidden_styles.add(self._style)
        elif name in _HIDING and attributes.get(_HIDING[name][0]) == _HIDING[name][1]:
            self._hidden_styles.add(self._style)

    def data(self, text: str) -> None:
        if self._open and not self._skipped:
            self._open[-1][1].append(text)

    def end(self, tag: str) -> None:
        name = _local(tag)
        if name in _GROUPS:
            self._folded.pop()
        if self._skipped:
            self._skipped -= 1
        elif name in ("p", "h"):
            kind, pieces = self._open.pop()
            self._end_paragraph(kind, "".join(pieces))
        elif name == "table-row" and any(row := self._rows.pop()):
            self._end_row(row)
        elif name == "frame":
            self._is_slide_title = False

    def _end_row(self, row: list[str]) -> None:
        if self._sheet is not None:
            self.builder.add_sheet(self._sheet)
            self._sheet = None
        self.builder.add_row(row)

    def _end_paragraph(self, kind: str, text: str) -> None:
        if self._rows:
            self._rows[-1].append(text)
        elif self._open:
            self._notes.append(text)
        else:
            notes, self._notes = self._notes, []
            self.builder.add(text, kind)
            for note in notes:
                self.builder.add(note)

    def close(self) -> None:
        pass


class _SheetReader(_Reader):
    """Keeps each cell in its column. A date or a number is taken as stored, for no locale."""

    def __init__(self, builder: Builder, hides_cells: bool) -> None:
        super().__init__(builder)
        self._hides_cells = hides_cells
        self.sheets: dict[str, list[list[str]]] = {}
        self._cell: Mapping[str, str] = {}

    def _is_collapsed(self, attributes: Mapping[str, str]) -> bool:
        return self._hides_cells and super()._is_collapsed(attributes)

    def _is_hidden(self, name: str, attributes: Mapping[str, str]) -> bool:
        if name in _CELLS:
            self._cell = attributes
        return name in ("annotation", "frame") or super()._is_hidden(name, attributes)

    def _end_paragraph(self, kind: str, text: str) -> None:
        if not (self._rows and self._is_spreadsheet):
            return
        row, cell = self._rows[-1], self._cell
        if cell.get("value-type") == "currency":
            text = f"{cell.get('value', '')} {cell.get('currency', '')}"
        elif cell.get("value-type") == "boolean":
            text = cell.get("boolean-value", text)
        elif re.fullmatch(r"-?(?!0\d)[\d.,\s']+(?:E[-+]\d+)?", text):  # zeros may pad a code
            text = cell.get("value", text)
        end = min(self._columns.stop, MOST_COLUMNS)
        row += [""] * (end - len(row))
        for at in range(self._columns.start, end):
            row[at] = cell.get("date-value") or f"{row[at]}\n{text}".strip()

    def _end_row(self, row: list[str]) -> None:
        self.sheets.setdefault(self._sheet or "", []).append(row)
