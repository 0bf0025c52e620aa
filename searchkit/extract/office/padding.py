"""Writes out the numbers that Excel shows with leading zeros, such as codes: 4172 as `0004172`."""

import re
import zipfile

from lxml import etree

from searchkit.extract.office import archives

_STYLES = "xl/styles.xml"
_LITERAL = r'"([^"]*)"|\\(.)|([-/ ()])'
_PADDING = re.compile(rf"(?=.*00)(?:0|{_LITERAL})+")


def applied(
    archive: zipfile.ZipFile, member: str, sheet: etree._Element | None
) -> etree._Element | None:
    """Return a sheet with such cells as text. `sheet` is its root, if that was parsed already."""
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
            text.text = _shown(number, code)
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


def _shown(number: str, code: str) -> str:
    places = re.sub(_LITERAL, "", code).count("0")
    digits = number.zfill(places)
    excess = len(digits) - places + 1
    pieces = iter([digits[:excess], *digits[excess:]])
    return re.sub(
        f"0|{_LITERAL}", lambda found: "".join(found.groups("")) or next(pieces, ""), code
    )
