"""Tells a file's media type from its header, its name or its first bytes."""

import mimetypes
import posixpath

from searchkit import urls

HTML_TYPES = ("text/html", "application/xhtml+xml")
PDF_TYPE = "application/pdf"
MARKDOWN_TYPE = "text/markdown"
VAGUE_TYPES = (
    "",
    "application/octet-stream",
    "binary/octet-stream",
    "application/download",
    "application/force-download",
    "application/x-download",
    "application/x-pdf",
    "application/unknown",
    "application/zip",
    "application/x-zip-compressed",
    "application/vnd.ms-office",
)
_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
# Python's own table, not the host's, so that a folder reads the same on every machine.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".xhtml": "application/xhtml+xml",
    ".shtml": "text/html",
    ".md": MARKDOWN_TYPE,
    ".markdown": MARKDOWN_TYPE,
    ".rst": "text/plain",
    ".rtf": "application/rtf",
    ".epub": "application/epub+zip",
    ".docx": _OFFICE + "wordprocessingml.document",
    ".xlsx": _OFFICE + "spreadsheetml.sheet",
    ".pptx": _OFFICE + "presentationml.presentation",
    ".docm": "application/vnd.ms-word.document.macroenabled.12",
    ".xlsm": "application/vnd.ms-excel.sheet.macroenabled.12",
    ".pptm": "application/vnd.ms-powerpoint.presentation.macroenabled.12",
    ".ppsx": _OFFICE + "presentationml.slideshow",
    ".odt": _OPEN_DOCUMENT + "text",
    ".ods": _OPEN_DOCUMENT + "spreadsheet",
    ".odp": _OPEN_DOCUMENT + "presentation",
}
_SUFFIXES = {kind: suffix for suffix, kind in reversed(_TYPES.items())} | {
    "text/html": ".html",
    "text/plain": ".txt",
    **{_TYPES[suffix]: suffix for suffix in (".doc", ".xls", ".ppt", ".eml")},
}
MICROSOFT_TYPES = tuple(
    _TYPES[f".{each}"] for each in "docx xlsx pptx doc xls ppt docm xlsm pptm ppsx".split()
)
OPENDOCUMENT_TYPES = tuple(_TYPES[f".{each}"] for each in ("odt", "ods", "odp"))


def media_type(content_type: str) -> str:
    """Return a Content-Type in lower case, without its parameters. Of two, the last holds."""
    return content_type.partition(";")[0].strip(", ").rpartition(",")[2].strip().lower()


def suffix_of(url: str) -> str:
    return posixpath.splitext(urls.path_of(url).partition("#")[0].partition("?")[0])[1].lower()


def type_by_name(url: str) -> str:
    return _TYPES.get(suffix_of(url), "")


def type_by_content(start: bytes) -> str:
    """Return the type that a file's first bytes show, if it is PDF or HTML."""
    opening = start[:512].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if opening.startswith(b"%pdf-"):
        return PDF_TYPE
    return "text/html" if opening.startswith((b"<!doctype html", b"<html", b"<head")) else ""


def usual_suffix(kind: str) -> str:
    return _SUFFIXES.get(kind, "")
