"""Reads Word, Excel and PowerPoint files, of today's forms and of the older ones."""

import json
from typing import Any

from searchkit.extract import media_types
from searchkit.extract.document import Document, Unreadable
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.office import archives
from searchkit.extract.office.building import Builder
from searchkit.extract.office.delimited import read_csv

Json = dict[str, Any]
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_BY_FOLDER = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx"}
_BY_STREAM = {"WordDocument": "doc", "PowerPoint Document": "ppt", "Workbook": "xls", "Book": "xls"}


def read_microsoft(original: Original, options: ReadOptions) -> Document:
    from office_oxide import Document as OfficeFile
    from office_oxide import OfficeOxideError

    if not original.body.startswith((b"PK", _COMPOUND_FILE)):
        return _read_export(original, options)
    form: Any = _form_of(original, options)
    try:
        with (
            OfficeFile.from_bytes(original.body, form) as file,
            Builder(original, options) as builder,
        ):
            outline = json.loads(file.to_ir_json(), object_hook=_without_content)
            _describe(builder, outline, form)
            if form.startswith("xls"):
                _add_sheets(builder, outline["sections"], file.plain_text())
            elif form.startswith("ppt"):
                _add_slides(builder, outline["sections"], file.to_html())
            else:
                builder.add_html(file.to_html())
    except OfficeOxideError as error:
        raise Unreadable(f"the file is damaged or needs a password: {error}"[:200]) from None
    return builder.document


FORMAT = Format(media_types.MICROSOFT_TYPES, read_microsoft, version=1, is_packed=True)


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


def _without_content(node: Json) -> Json | None:
    """Keep the properties and the sections' names, so that a large file's tree is never held."""
    if "type" in node or "cells" in node:
        return None
    node.pop("elements", None)
    return node


def _describe(builder: Builder, outline: Json, form: str) -> None:
    said = {name: value or "" for name, value in outline["metadata"].items()}
    title = said.get("title", "")
    # The library names a workbook that has no title after its first sheet.
    if form.startswith("xls") and title in (each.get("title") for each in outline["sections"][:1]):
        title = ""
    builder.describe(
        title,
        said.get("author", ""),
        said.get("modified") or said.get("created", ""),
        said.get("description") or said.get("subject", ""),
        ", ".join(said.get("keywords", ())),
    )


def _add_sheets(builder: Builder, sheets: list[Json], text: str) -> None:
    """The text has each sheet's name after a blank line. The HTML would stop at 10,000 rows."""
    text, starts = "\n\n" + text + "\n", [0]
    names = [sheet.get("title") or "" for sheet in sheets]
    for name in names[1:]:
        found = text.find(f"\n\n{name}\n", starts[-1] + 1)
        starts.append(found if found >= 0 else starts[-1])
    for at, (sheet, name) in enumerate(zip(sheets, names, strict=True)):
        end = next((start for start in starts[at + 1 :] if start > starts[at]), len(text))
        is_listed = text.startswith(f"\n\n{name}\n", starts[at])
        rows = text[starts[at] + len(name) + 3 : end] if is_listed else ""
        if rows.strip() and not sheet.get("hidden"):
            builder.add_sheet(name)
            for row in rows.split("\n"):
                builder.add_row(row.split("\t"))


def _add_slides(builder: Builder, slides: list[Json], markup: str) -> None:
    pieces = markup.replace("<aside", "<div").replace("</aside>", "</div>").split("<hr />")
    for number, piece in enumerate(pieces, 1):
        if len(pieces) != len(slides) or not slides[number - 1].get("hidden"):
            builder.part = f"slide={number}"
            builder.add_html(piece.replace(f"<h2>Slide {number}</h2>", "", 1))
