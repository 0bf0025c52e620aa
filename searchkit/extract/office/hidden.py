"""Takes what an Excel or PowerPoint file hides out of it, before its text is read."""

import io
import zipfile
from collections.abc import Callable
from string import digits

from lxml import etree

from searchkit.extract.format import ReadOptions
from searchkit.extract.office import archives, padding

Edit = Callable[[zipfile.ZipFile, str], etree._Element | None]
_TRUE = ("1", "true")


def visible_slides(body: bytes, options: ReadOptions) -> bytes:
    """Return a presentation without the shapes that are hidden on its slides."""
    return _edited(body, options, _without_hidden_shapes)


def visible_cells(body: bytes, options: ReadOptions, mark: str) -> tuple[bytes, list[str]]:
    """Return a workbook without what it hides, and the names of the sheets that are left.

    In the workbook, each of them is now named by `mark` and its number.
    """
    names: list[str] = []

    def edit(archive: zipfile.ZipFile, member: str) -> etree._Element | None:
        if not member.lower().endswith("/workbook.xml"):
            return padding.applied(archive, member, _without_hidden_cells(archive, member))
        workbook = archives.parsed(archive, member)
        for sheet in workbook.findall("{*}sheets/{*}sheet"):
            if sheet.get("state", "visible") == "visible":
                names.append(sheet.get("name", ""))
                sheet.set("name", f"{mark}{len(names)}")
            else:
                _remove(sheet)
        return workbook

    return _edited(body, options, edit), names


def _edited(body: bytes, options: ReadOptions, edit: Edit) -> bytes:
    """Return the archive with each part that `edit` gives a new root for."""
    edited = io.BytesIO()
    with archives.opened(body, options) as archive, zipfile.ZipFile(edited, "w") as copy:
        for member in dict.fromkeys(archive.namelist()):
            root = edit(archive, member) if member.lower().endswith(".xml") else None
            copy.writestr(member, archive.read(member) if root is None else etree.tostring(root))
    return edited.getvalue()


def _may_hide(archive: zipfile.ZipFile, member: str, folder: str) -> bool:
    """Most parts hide nothing, and a large one is slow to parse."""
    content = archive.read(member) if folder in member.lower() else b""
    return any(f"hidden={quote}{yes}".encode() in content for quote in "\"'" for yes in _TRUE)


def _remove(element: etree._Element | None) -> None:
    if element is not None and (parent := element.getparent()) is not None:
        parent.remove(element)


def _without_hidden_shapes(archive: zipfile.ZipFile, member: str) -> etree._Element | None:
    if not _may_hide(archive, member, "slides/"):
        return None
    slide = archives.parsed(archive, member)
    for properties in slide.findall(".//{*}cNvPr"):
        if properties.get("hidden") in _TRUE:
            _remove(list(properties.iterancestors())[1])
    return slide


def _without_hidden_cells(archive: zipfile.ZipFile, member: str) -> etree._Element | None:
    """Rows and columns that are only filtered out or folded away stay."""
    if not _may_hide(archive, member, "worksheets/"):
        return None
    sheet = archives.parsed(archive, member)
    is_filtered = sheet.find(".//{*}filterColumn") is not None
    spans = [
        range(int(column.get("min", 0)), int(column.get("max", 0)) + 1)
        for column in filter(_is_hidden, sheet.iter("{*}col"))
    ]
    for row in sheet.findall("{*}sheetData/{*}row"):
        is_row_hidden, column = _is_hidden(row) and not is_filtered, 0
        for cell in row if is_row_hidden or spans else ():
            column = _column_number(cell.get("r", "")) or column + 1
            if is_row_hidden or any(column in span for span in spans):
                del cell[:]
                cell.attrib.pop("t", "")
    return sheet


def _is_hidden(element: etree._Element) -> bool:
    return element.get("hidden") in _TRUE and element.get("outlineLevel", "0") == "0"


def _column_number(reference: str) -> int:
    letters = reference.rstrip(digits).upper()
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))
