"""Tells a file's media type from its header, its name or its first bytes."""

import mimetypes
import posixpath
from functools import lru_cache

from searchkit import urls
from searchkit.text.file_types import NAMES, short_name

HTML_TYPES = ("text/html", "application/xhtml+xml")
PDF_TYPE = "application/pdf"
MARKDOWN_TYPE = "text/markdown"
GZIP_START = b"\x1f\x8b"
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
# Python's own table, not the host's, so that a folder reads the same on every machine.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".shtml": "text/html",
    ".markdown": MARKDOWN_TYPE,
    ".rst": "text/plain",
    **{f".{name}": kind for kind, names in reversed(NAMES.items()) for name in names.split()},
}
_SUFFIXES = {kind: suffix for suffix, kind in reversed(_TYPES.items())} | {
    _TYPES[f".{short_name(kind)}"]: f".{short_name(kind)}" for kind in NAMES
}
MICROSOFT_TYPES = tuple(
    _TYPES[f".{suffix}"] for suffix in "docx xlsx pptx doc xls ppt docm xlsm pptm ppsx".split()
)
OPENDOCUMENT_TYPES = tuple(_TYPES[f".{suffix}"] for suffix in ("odt", "ods", "odp"))


@lru_cache(256)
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
