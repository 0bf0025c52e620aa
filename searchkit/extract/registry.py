"""Chooses the reader for a file, and runs the operator's converter before it if there is one."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from searchkit import urls
from searchkit.extract import pdf, plain
from searchkit.extract.converter import Converter, convert
from searchkit.extract.document import LONGEST_TITLE, Document, one_line
from searchkit.extract.format import Format, Original
from searchkit.extract.html import reader as html
from searchkit.extract.media_types import PDF_TYPE, media_type, usual_suffix

FORMATS = (html.FORMAT, plain.FORMAT, pdf.FORMAT)
_BY_TYPE = {kind: each for each in FORMATS for kind in each.types}


def type_of(original: Original) -> str:
    """Return the media type to read a file as. A PDF is one, whatever its server says."""
    return PDF_TYPE if original.body.startswith(b"%PDF-") else media_type(original.content_type)


@dataclass(frozen=True)
class Extractor:
    """The built-in formats, with the operator's converters and size limits."""

    max_doc_size: int
    max_file_size: int
    converters: Mapping[str, Converter] = field(default_factory=dict)

    def format_of(self, kind: str) -> Format | None:
        """Return the format that reads this media type, after any converter."""
        converter = self.converters.get(kind)
        return _BY_TYPE.get(media_type(converter.output_type) if converter else kind)

    def size_rule(self, kind: str) -> tuple[int, bool]:
        """Return how many bytes of this type to take (0: none), and whether more may be cut off."""
        found = self.format_of(kind)
        if found is None:
            return 0, False
        if found.can_be_cut and kind not in self.converters:
            return self.max_doc_size, True
        return self.max_file_size, False

    def read(self, original: Original) -> Document:
        """Return the document in a file of a type that `format_of` knows."""
        kind = type_of(original)
        if converter := self.converters.get(kind):
            source_suffix, kind = usual_suffix(kind), media_type(converter.output_type)
            suffixes = (source_suffix, usual_suffix(kind))
            body = convert(converter, original.body, suffixes, self.size_rule(kind)[0])
            original = replace(original, body=body, content_type=converter.output_type)
        document = _BY_TYPE[kind].read(original, self.max_doc_size)
        if converter and document.title == "in":
            document.title = ""  # the program named it after our temporary file
        document.title = (document.title or _first_heading(document))[:LONGEST_TITLE]
        return document


def _first_heading(document: Document) -> str:
    pairs = zip(document.kinds, document.blocks, strict=True)
    return next((text for kind, text in pairs if kind in "12"), "")


def title_from_url(url: str) -> str:
    """Return a title for a document that has none."""
    name = posixpath.basename(urls.path_of(url).partition("?")[0].rstrip("/"))
    return one_line(unquote(name)) or urls.host_of(url)
