"""Chooses the reader for a file, and runs the operator's converter before it if there is one."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import unquote

from msgspec.structs import replace

from searchkit import urls
from searchkit.extract import markdown, pdf, plain, record
from searchkit.extract.converter import Converter, convert
from searchkit.extract.document import LONGEST_TITLE, Document, one_line, set_field
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.html import reader as html
from searchkit.extract.media_types import (
    HTML_TYPES,
    MARKDOWN_TYPE,
    PDF_TYPE,
    media_type,
    type_by_name,
    usual_suffix,
)
from searchkit.extract.office import delimited, epub, mail, microsoft, opendocument
from searchkit.text.file_types import RECORD_TYPE

FORMATS: tuple[Format, ...] = tuple(
    module.FORMAT
    for module in (
        html,
        plain,
        markdown,
        pdf,
        microsoft,
        opendocument,
        delimited,
        epub,
        mail,
        record,
    )
)
DEEPEST_PART = 3
_WITHOUT_PARTS = (*HTML_TYPES, RECORD_TYPE)  # and with fields of their own
_BY_TYPE = {kind: known_format for known_format in FORMATS for kind in known_format.types}


def type_of(original: Original) -> str:
    """Return the media type to read a file as. A PDF is one, whatever its server says."""
    if original.body.startswith(b"%PDF-"):
        return PDF_TYPE
    kind = media_type(original.content_type)
    is_markdown = kind == "text/plain" and type_by_name(original.url) == MARKDOWN_TYPE
    return MARKDOWN_TYPE if is_markdown else kind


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

    def read(
        self, original: Original, options: ReadOptions | None = None, depth: int = 0
    ) -> Document:
        """Return the document in a file of a type that `format_of` knows."""
        kind = type_of(original)
        if converter := self.converters.get(kind):
            source_suffix, kind = usual_suffix(kind), media_type(converter.output_type)
            suffixes = (source_suffix, usual_suffix(kind))
            body = convert(converter, original.body, suffixes, self.size_rule(kind)[0])
            original = replace(original, body=body, content_type=converter.output_type)
        options = options or ReadOptions(self.max_doc_size)
        if kind not in _WITHOUT_PARTS:
            of_parts = options._replace(content="", ignore="")
            options = options._replace(read_part=partial(self._read_part, of_parts, depth + 1))
        document = _BY_TYPE[kind].read(original, options)
        if converter and document.title == "in":
            document.title = ""  # the program named it after our temporary file
        document.title = (document.title or document.headline())[:LONGEST_TITLE]
        if kind not in _WITHOUT_PARTS:
            for name, texts in (
                ("author", document.authors),
                ("tag", document.keywords.split(",")),
            ):
                if name not in document.fields:
                    set_field(document, name, texts)
        for rule in reversed(options.field_rules):  # those of a later block come first, and win
            if rule.source == "is":
                set_field(document, rule.name, [rule.argument], rule.is_number)
            elif found := rule.source == "url" and re.search(
                rule.argument, unquote(original.url), re.I
            ):
                set_field(document, rule.name, [found[1] or ""], rule.is_number)
        if original.file_name:
            name = posixpath.splitext(original.file_name)[0].replace("_", " ")
            document.keywords = f"{document.keywords} {name}".strip()
        return document

    def _read_part(self, options: ReadOptions, depth: int, part: Original) -> Document | None:
        if depth > DEEPEST_PART or self.format_of(type_of(part)) is None:
            return None
        return self.read(part, options, depth)


def title_from_address(original: Original) -> str:
    """Return a title for a document that has none."""
    name = posixpath.basename(urls.path_of(original.url).partition("?")[0].rstrip("/"))
    return original.file_name or one_line(unquote(name)) or urls.host_of(original.url)
