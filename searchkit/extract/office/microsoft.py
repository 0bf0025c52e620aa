"""Reads Word, Excel and PowerPoint files, of today's forms and of the older ones."""

import json
import posixpath
import secrets
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree
from msgspec.structs import replace

from searchkit.core import blocks
from searchkit.extract import media_types
from searchkit.extract.document import Document, Unreadable
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.office import archives, compound, mail, ooxml
from searchkit.extract.office.building import Builder
from searchkit.extract.office.delimited import read_csv

Json = dict[str, Any]

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_BY_FOLDER = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx"}
_BY_STREAM = {"WordDocument": "doc", "PowerPoint Document": "ppt", "Workbook": "xls", "Book": "xls"}

_BODY, _RELATIONS = "word/document.xml", "word/_rels/document.xml.rels"
MOST_CHUNKS = 200


class _Text(NamedTuple):
    """A run of text, a paragraph or a table's row, with the addresses that it links to."""

    kind: str
    cells: list[str]
    links: tuple[str, ...] = ()


def read_microsoft(original: Original, options: ReadOptions) -> Document:
    from office_oxide import Document as OfficeFile
    from office_oxide import OfficeOxideError

    if not original.body.startswith((b"PK", _COMPOUND_FILE)):
        return _read_export(original, options)
    form: Any = _form_of(original, options)
    body, mark, sheet_names = original.body, secrets.token_hex(8), list[str]()
    if form == "xlsx":
        body, sheet_names = ooxml.visible_cells(body, options, mark)
    elif form == "pptx":
        body = ooxml.visible_slides(body, options)
    elif form == "xls":
        body = compound.visible_cells(body)
    elif form == "ppt":
        body = compound.visible_shapes(body)
    try:
        with OfficeFile.from_bytes(body, form) as file, Builder(original, options) as builder:
            outline = json.loads(file.to_ir_json(), object_hook=_flattened)
            _describe(builder, outline, form)
            if form == "xlsx":
                for name, rows in _marked_sheets(file.plain_text(), mark, sheet_names):
                    builder.add_sheet(name)
                    for row in rows:
                        builder.add_row(row.split("\t"))
            elif form in ("xls", "ppt", "pptx"):
                _add_sections(builder, outline["sections"], are_sheets=form == "xls")
            else:
                builder.add_html(file.to_html())
            for chunk in _web_archives_in(original, options) if form == "docx" else ():
                builder.add_document(chunk)
    except OfficeOxideError as error:
        raise Unreadable(f"the file is damaged or needs a password: {error}"[:200]) from None
    return builder.document


FORMAT = Format(media_types.MICROSOFT_TYPES, read_microsoft, revision=5, is_packed=True)


def sheets_in(
    original: Original, options: ReadOptions, hides_cells: bool
) -> dict[str, list[list[str]]]:
    """Return the cells of an xlsx file as they are shown, row by row, by the name of each sheet."""
    from office_oxide import Document as OfficeFile
    from office_oxide import OfficeOxideError

    mark = secrets.token_hex(8)
    body, names = ooxml.visible_cells(original.body, options, mark, hides_cells)
    try:
        with OfficeFile.from_bytes(ooxml.only_cells(body, options), "xlsx") as file:
            sheets = _marked_sheets(file.plain_text(), mark, names)
    except OfficeOxideError as error:
        raise Unreadable(f"the file is damaged: {error}"[:200]) from None
    return {
        name: [[cell.translate(ooxml.UNMASKED) for cell in row.split("\t")] for row in rows]
        for name, rows in sheets
    }


def _read_export(original: Original, options: ReadOptions) -> Document:
    """Web applications export HTML and CSV under Word's and Excel's types."""
    if media_types.type_by_content(original.body) == "text/html":
        with Builder(original, options) as builder:
            builder.add_html(original.body)
        return builder.document
    if media_types.type_by_name(original.url) == "text/csv" or original.file_name.endswith(".csv"):
        return read_csv(original, options)
    raise Unreadable("the file is damaged, or is not what its name says")


def _form_of(original: Original, options: ReadOptions) -> str:
    """A file is often renamed, so its content decides."""
    body = original.body
    if body.startswith(b"PK"):
        with archives.opened(body, options) as archive:
            names = archive.namelist()
        found = [
            form for folder, form in _BY_FOLDER.items() if any(n.startswith(folder) for n in names)
        ]
    elif "EncryptedPackage".encode("utf-16-le") in body:
        raise Unreadable(archives.NEEDS_PASSWORD)
    else:
        found = [
            form for name, form in _BY_STREAM.items() if f"{name}\0".encode("utf-16-le") in body
        ]
    # One file may embed another.
    declared = media_types.usual_suffix(media_types.media_type(original.content_type))[1:]
    if not found:
        raise Unreadable("the file is damaged, or is no Word, Excel or PowerPoint file")
    return declared if declared in found else found[0]


def _flattened(node: Json) -> Json | list[_Text]:
    """Turn each element into its texts as it is parsed, so that a large tree is never held."""
    kind = node.get("type")
    if kind == "text":
        link = node.get("hyperlink")
        return [_Text("", [node["text"]], (link,) if isinstance(link, str) else ())]
    children = (node.get(name) for name in ("content", "cells", "rows", "items"))
    inner = [text for group in children for child in group or () for text in child]
    inner += node.get("nested") or ()
    links = tuple(link for text in inner for link in text.links)
    if kind in ("paragraph", "heading"):
        level = str(min(node.get("level", 2), 6)) if kind == "heading" else blocks.PARAGRAPH
        return [_Text(level, ["".join(text.cells[0] for text in inner)], links)]
    if "cells" in node:
        return [_Text(blocks.ROW, [cell for text in inner for cell in text.cells], links)]
    if kind in ("line_break", "image"):
        return [_Text(blocks.PARAGRAPH, [f" {node.get('alt_text') or ''} "])]
    return inner if kind or node.keys() & {"content", "items"} else node


def _describe(builder: Builder, outline: Json, form: str) -> None:
    said = {name: value or "" for name, value in outline["metadata"].items()}
    title = said.get("title", "")
    # The library names a file that has no title after its first sheet or slide.
    first: Json = next((section for section in outline["sections"] if section.get("title")), {})
    if title == first.get("title") and (form.startswith("xls") or first.get("hidden")):
        title = ""
    builder.describe(
        title,
        said.get("author", ""),
        said.get("modified") or said.get("created", ""),
        said.get("description") or said.get("subject", ""),
        ", ".join(said.get("keywords", ())),
    )


def _marked_sheets(text: str, mark: str, names: list[str]) -> Iterator[tuple[str, list[str]]]:
    """The library's outline of an xlsx file stops at 10,000 rows, so its plain text is read."""
    for sheet in text.split(mark)[1:]:
        number, _, rows = sheet.partition("\n")
        if rows.strip():
            yield names[int(number) - 1], rows.split("\n")


def _add_sections(builder: Builder, sections: list[Json], are_sheets: bool) -> None:
    for number, section in enumerate(sections, 1):
        elements = [*section["elements"], *section.get("speaker_notes", ())]
        texts = [text for element in elements for text in element]
        if section.get("hidden") or not texts:
            continue
        if are_sheets:
            builder.add_sheet(section.get("title") or "")
        else:
            builder.part = f"slide={number}"
        for text in texts:
            for link in text.links:
                builder.add_link(link)
            if text.kind == blocks.ROW:
                builder.add_row(text.cells)
            elif text.cells != [f"Slide {number}"]:  # the library's name for one with no title
                builder.add(text.cells[0], text.kind or blocks.PARAGRAPH)


def _web_archives_in(original: Original, options: ReadOptions) -> list[Document]:
    """Return the MHT files that an application put into a Word file in the place of paragraphs.

    Each is an `altChunk`. office-oxide reads only those of plain HTML.
    """
    with archives.opened(original.body, options) as archive:
        has_parts = {_BODY, _RELATIONS} <= set(archive.namelist())
        if not (has_parts and options.read_part and b"aFChunk" in archive.read(_RELATIONS)):
            return []
        relations = archives.parsed(archive, _RELATIONS)
        targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
        ids = dict.fromkeys(map(_id_of, archives.parsed(archive, _BODY).iter("{*}altChunk")))
        names = (_member(targets.get(key, "")) for key in list(ids)[:MOST_CHUNKS])
        pages = (
            mail.page_in(replace(original, body=archive.read(name), file_name=""))
            for name in names
            if name.lower().endswith((".mht", ".mhtml"))
        )
        return list(filter(None, map(options.read_part, pages)))


def _id_of(chunk: etree._Element) -> str:
    return next((str(value) for name, value in chunk.items() if str(name).endswith("}id")), "")


def _member(target: str) -> str:
    return posixpath.normpath(posixpath.join("word", target)).lstrip("/")
