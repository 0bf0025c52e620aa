"""Reads OpenDocument text, spreadsheets and presentations, as a stream of lxml's events."""

from collections.abc import Mapping
from typing import Any, cast

from lxml import etree

from searchkit.extract import media_types
from searchkit.extract.document import Document, Unreadable
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.office import archives
from searchkit.extract.office.building import Builder
from searchkit.text import blocks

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


def read_opendocument(original: Original, options: ReadOptions) -> Document:
    with archives.opened(original.body, options) as archive, Builder(original, options) as builder:
        names = archive.namelist()
        manifest = (
            archive.read("META-INF/manifest.xml") if "META-INF/manifest.xml" in names else b""
        )
        if b"encryption-data" in manifest:
            raise Unreadable(archives.NEEDS_PASSWORD)
        if "meta.xml" in names:
            meta = archives.parsed(archive, "meta.xml")
            builder.describe(
                archives.text_in(meta, "title"),
                archives.text_in(meta, "initial-creator", "creator"),
                archives.text_in(meta, "date", "creation-date"),
                archives.text_in(meta, "description", "subject"),
                ", ".join(each.text or "" for each in meta.iter("{*}keyword")),
            )
        parser = etree.XMLParser(
            target=cast(Any, _Reader(builder)), resolve_entities=False, huge_tree=True
        )
        with archive.open("content.xml") as content:
            while piece := content.read(1 << 20):
                parser.feed(piece)
        parser.close()
    return builder.document


FORMAT = Format(media_types.OPENDOCUMENT_TYPES, read_opendocument, version=1, is_packed=True)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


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
        self._style = ""
        self._hidden_styles: set[str] = set()
        self._sheet: str | None = None  # whose name is yet to be added

    def start(self, tag: str, given: Mapping[str, str]) -> None:
        name = _local(tag)
        attributes = {_local(key): value for key, value in given.items()} if given else {}
        is_field = name in ("date", "creator") and ":text:" in tag  # which shows in a paragraph
        if (
            self._skipped
            or (name in _NOT_TEXT and not is_field)
            or attributes.get("class") in _SLIDE_FRAME
            or (name in ("table", "page") and attributes.get("style-name") in self._hidden_styles)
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
            self._slides += 1
            self.builder.part = f"slide={self._slides}"
        elif name in ("frame", "custom-shape"):
            self._is_slide_title = attributes.get("class") == "title"
        elif name == "style":
            self._style = attributes.get("name", "")
        elif name == "table-properties" and attributes.get("display") == "false":
            self._hidden_styles.add(self._style)

    def data(self, text: str) -> None:
        if self._open and not self._skipped:
            self._open[-1][1].append(text)

    def end(self, tag: str) -> None:
        name = _local(tag)
        if self._skipped:
            self._skipped -= 1
        elif name in ("p", "h"):
            kind, pieces = self._open.pop()
            self._end_paragraph(kind, "".join(pieces))
        elif name == "table-row" and any(row := self._rows.pop()):
            if self._sheet is not None:
                self.builder.add_sheet(self._sheet)
                self._sheet = None
            self.builder.add_row(row)
        elif name == "frame":
            self._is_slide_title = False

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
