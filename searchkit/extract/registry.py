"""Which reader a file gets."""

import mimetypes
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from w3lib.encoding import html_to_unicode

from searchkit import urls
from searchkit.extract.converter import Converter, convert
from searchkit.extract.document import LONGEST_TITLE, Document, one_line
from searchkit.extract.html.reader import read_html
from searchkit.extract.plain import read_plain

HTML_TYPES = ("text/html", "application/xhtml+xml")
TEXT_TYPES = ("text/plain", "text/markdown")
PDF_TYPE = "application/pdf"
VAGUE_TYPES = (
    "",
    "application/octet-stream",
    "binary/octet-stream",
    "application/download",
    "application/force-download",
    "application/x-pdf",
)

_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
# Python's own table, not the host's, so that a folder reads the same on every machine.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".xhtml": "application/xhtml+xml",
    ".shtml": "text/html",
    ".md": "text/markdown",
    ".rst": "text/plain",
    ".rtf": "application/rtf",
    ".epub": "application/epub+zip",
    ".docx": _OFFICE + "wordprocessingml.document",
    ".xlsx": _OFFICE + "spreadsheetml.sheet",
    ".pptx": _OFFICE + "presentationml.presentation",
    ".odt": _OPEN_DOCUMENT + "text",
    ".ods": _OPEN_DOCUMENT + "spreadsheet",
    ".odp": _OPEN_DOCUMENT + "presentation",
}
_SUFFIXES = {kind: suffix for suffix, kind in reversed(_TYPES.items())} | {
    "text/html": ".html",
    "text/plain": ".txt",
}


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def suffix_of(url: str) -> str:
    return posixpath.splitext(urls.path_of(url).partition("?")[0])[1].lower()


def type_by_name(url: str) -> str:
    return _TYPES.get(suffix_of(url), "")


def type_by_content(start: bytes) -> str:
    """For a file that neither its server nor its name explains."""
    opening = start[:512].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if opening.startswith(b"%pdf-"):
        return PDF_TYPE
    return "text/html" if opening.startswith((b"<!doctype html", b"<html", b"<head")) else ""


@dataclass(frozen=True)
class Formats:
    """The types that can be read, and how much of each."""

    max_doc_size: int
    max_file_size: int
    converters: Mapping[str, Converter] = field(default_factory=dict)

    def size_rule(self, kind: str) -> tuple[int, bool]:
        """How many bytes of this type to take (0: none), and whether a longer file is cut."""
        if kind in self.converters or kind == PDF_TYPE:
            return self.max_file_size, False
        return (self.max_doc_size, True) if kind in HTML_TYPES + TEXT_TYPES else (0, False)

    def read(self, body: bytes, content_type: str, url: str, root: str = "") -> Document:
        kind = media_type(content_type)
        if converter := self.converters.get(kind):
            content_type = converter.output_type
            suffixes = (_SUFFIXES.get(kind, ""), _SUFFIXES.get(media_type(content_type), ""))
            kind = media_type(content_type)
            body = convert(converter, body, suffixes, self.size_rule(kind)[0])
        if kind == PDF_TYPE:
            from searchkit.extract.pdf import read_pdf

            document = read_pdf(body, self.max_doc_size)
        else:
            _, text = html_to_unicode(content_type, body, url=url)
            document = read_html(text, url, root) if kind in HTML_TYPES else read_plain(text)
        if converter and document.title == "in":
            document.title = ""  # the program named it after our temporary file
        document.title = (document.title or _first_heading(document))[:LONGEST_TITLE]
        return document


def _first_heading(document: Document) -> str:
    pairs = zip(document.kinds, document.blocks, strict=True)
    return next((text for kind, text in pairs if kind in "12"), "")


def name_of(url: str) -> str:
    """The title of a document that has none."""
    name = posixpath.basename(urls.path_of(url).partition("?")[0].rstrip("/"))
    return one_line(unquote(name)) or urls.host_of(url)
