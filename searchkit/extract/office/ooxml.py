"""Rewrites an .xlsx or a .pptx file to hold only what it shows, before its text is read.

What is hidden is taken out, and numbers that Excel pads, such as 4172 as `0004172`, become text.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from string import digits

from lxml import etree

from searchkit.extract.format import ReadOptions
from searchkit.extract.office import archives

Edit = Callable[[zipfile.ZipFile, str], etree._Element | None]
_TRUE = ("1", "true")

# By number: a row's or a column's level, and whether it is hidden.
Lines = Mapping[int, tuple[int, bool]]

# Tabs and line breaks within a cell stand as characters that no text has.
_MASKED = str.maketrans("\t\n\r", "\ufdd0\ufdd1\ufdd2")
UNMASKED = {mask: chr(letter) for letter, mask in _MASKED.items()}

_STYLES = "xl/styles.xml"
_LITERAL = r'"([^"]*)"|\\(.)|([-/ ()])'
_PADDING = re.compile(rf"(?=.*00)(?:0|{_LITERAL})+")


def visible_slides(body: bytes, options: ReadOptions) -> bytes:
    """Return a presentation without the shapes that are hidden on its slides."""
    return _edited(body, options, _without_hidden_shapes)


def only_cells(body: bytes, options: ReadOptions) -> bytes:
    """Return a workbook whose plain text is a grid: see `UNMASKED`."""

    def edit(archive: zipfile.ZipFile, member: str) -> etree._Element | None:
        content = archive.read(member)
        is_sheet = "worksheets/" in member
        if is_sheet and not re.search(rb'"(?:inlineS|s)tr"|<(?:\w+:)?headerFooter', content):
            return None
        root = archives.parsed(archive, member)
        for beside in root.findall("{*}headerFooter") if is_sheet else ():
            _remove(beside)
        if re.search("comment|drawing|chart", member, re.I):
            root.clear()
        for text in root.iter("{*}t", "{*}v"):
            text.text = re.sub("_x000[9AD]_", " ", text.text or "").translate(_MASKED)
        return root

    return _edited(body, options, edit)


def visible_cells(
    body: bytes, options: ReadOptions, mark: str, hides_cells: bool = True
) -> tuple[bytes, list[str]]:
    """Return a workbook without what it hides, and the names of the sheets that are left.

    In the workbook, each of them is now named by `mark` and its number.
    """
    names: list[str] = []

    def edit(archive: zipfile.ZipFile, member: str) -> etree._Element | None:
        if "comment" in posixpath.basename(member).lower():
            return _without_hidden_comments(archive, member)
        if not member.lower().endswith("/workbook.xml"):
            shown = _without_hidden_cells(archive, member) if hides_cells else None
            return _with_padding(archive, member, shown)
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


def _hidden_lines(sheet: etree._Element) -> tuple[set[int], set[int]]:
    """Return the numbers of a sheet's hidden rows, and of its hidden columns."""

    def state(line: etree._Element) -> tuple[int, bool]:
        return int(line.get("outlineLevel", 0)), line.get("hidden") in _TRUE

    columns = {
        number: state(column)
        for column in sheet.iter("{*}col")
        for number in range(int(column.get("min", 0)), min(int(column.get("max", 0)), 1 << 14) + 1)
    }
    active = sheet.find("{*}autoFilter[{*}filterColumn]")
    ends = list(map(int, re.findall(r"\d+", "" if active is None else active.get("ref", ""))))
    rows = {number: state(row) for number, row in _rows_of(sheet)}
    filtered = range(ends[0], ends[-1] + 1) if ends else range(0)
    return hidden_by_hand(rows, filtered), hidden_by_hand(columns)


def hidden_by_hand(lines: Lines, filtered: range = range(0)) -> set[int]:
    """Return the hidden rows or columns, without those that are only filtered or folded away.

    A group is folded if all its lines are hidden. A filter covers the rows `filtered`.
    """
    hidden = {number for number, (_, is_hidden) in lines.items() if is_hidden}
    folded: set[int] = set()
    for depth in {lines[number][0] for number in hidden} - {0}:
        within = sorted(number for number, (level, _) in lines.items() if level >= depth)
        for _, run in groupby(enumerate(within), lambda pair: pair[1] - pair[0]):
            if hidden.issuperset(group := [number for _, number in run]):
                folded.update(group)
    return {number for number in hidden - folded if number not in filtered}


def _rows_of(sheet: etree._Element) -> Iterator[tuple[int, etree._Element]]:
    number = 0
    for row in sheet.findall("{*}sheetData/{*}row"):
        yield (number := int(row.get("r", number + 1))), row


def _without_hidden_cells(archive: zipfile.ZipFile, member: str) -> etree._Element | None:
    if not _may_hide(archive, member, "worksheets/"):
        return None
    sheet = archives.parsed(archive, member)
    rows, columns = _hidden_lines(sheet)
    for number, row in _rows_of(sheet):
        column = 0
        for cell in row if number in rows or columns else ():
            column = _column_number(cell.get("r", "")) or column + 1
            if number in rows or column in columns:
                del cell[:]
                cell.attrib.pop("t", "")
    return sheet


def _without_hidden_comments(archive: zipfile.ZipFile, member: str) -> etree._Element:
    """The sheet of a part with comments is the one whose relations name it."""
    comments, target = archives.parsed(archive, member), f'/{posixpath.basename(member)}"'.encode()
    for relations in (name for name in archive.namelist() if "worksheets/_rels/" in name):
        sheet = relations.replace("_rels/", "").removesuffix(".rels")
        is_own = target in archive.read(relations) and sheet in archive.namelist()
        if is_own and _may_hide(archive, sheet, "worksheets/"):
            rows, columns = _hidden_lines(archives.parsed(archive, sheet))
            for comment in comments.findall(".//*[@ref]"):
                cell = comment.get("ref", "").partition(":")[0]
                if _column_number(cell) in columns or int(re.sub(r"\D", "", cell) or 0) in rows:
                    _remove(comment)
    return comments


def _column_number(reference: str) -> int:
    letters = reference.rstrip(digits).upper()
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _with_padding(
    archive: zipfile.ZipFile, member: str, sheet: etree._Element | None
) -> etree._Element | None:
    """Return a sheet with its padded numbers as text. `sheet` is its root, if already parsed."""
    if "worksheets/" not in member.lower() or not (formats := _padding_formats(archive)):
        return sheet
    sheet = archives.parsed(archive, member) if sheet is None else sheet
    for cell in sheet.iterfind("{*}sheetData/{*}row/{*}c"):
        code, number = formats.get(cell.get("s", "0")), cell.findtext("{*}v") or ""
        if code and cell.get("t", "n") == "n" and re.fullmatch("[0-9]{1,15}", number):
            namespace = str(cell.tag).removesuffix("c")
            del cell[:]
            cell.set("t", "inlineStr")
            text = etree.SubElement(etree.SubElement(cell, namespace + "is"), namespace + "t")
            text.text = _padded(number, code)
    return sheet


def _padding_formats(archive: zipfile.ZipFile) -> dict[str, str]:
    """Return the format of each style of cell that pads, by the style's number."""
    if _STYLES not in archive.NameToInfo:
        return {}
    styles = archives.parsed(archive, _STYLES)
    codes = {
        known.get("numFmtId"): known.get("formatCode", "") for known in styles.iter("{*}numFmt")
    }
    used = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(at): code for at, code in enumerate(used) if _PADDING.fullmatch(code[:255])}


def _padded(number: str, code: str) -> str:
    places = re.sub(_LITERAL, "", code).count("0")
    digits = number.zfill(places)
    excess = len(digits) - places + 1
    pieces = iter([digits[:excess], *digits[excess:]])
    return re.sub(
        f"0|{_LITERAL}", lambda found: "".join(found.groups("")) or next(pieces, ""), code
    )
