"""Reads PDF files, with one section for each page."""

import re
from contextlib import closing
from typing import Any

from searchkit.extract.dates import parse_date
from searchkit.extract.document import Document, Unreadable, one_line
from searchkit.extract.format import Format, Original
from searchkit.extract.media_types import PDF_TYPE
from searchkit.extract.plain import title_line
from searchkit.text.blocks import PARAGRAPH

# PDFium marks a hyphen at a line's end as U+FFFE or U+0002 when it is sure of one.
_BROKEN_WORD = re.compile(r"[\ufffe\x02]\s*|(?<=[^\W\d_])[-\u00ad\u2010]\r?\n(?=[a-zß-ÿа-я])")
_PARAGRAPH_END = re.compile(r"(?<=[.!?:。])\s*\n|\n\s*\n")
# What authoring programs write when the author gave no title.
_NO_TITLE = re.compile(
    r"(untitled|unknown|document|slide|presentation)\W*\d*|microsoft \w+ - .*|\W*"
    r"|.*\.(docx?|pptx?|xlsx?|od[tps]|rtf|txt|pdf|e?ps|dvi|tex|indd|qxd|cdr|pages|html?)",
    re.I,
)


def read_pdf(original: Original, most_letters: int) -> Document:
    import pypdfium2  # only now, as a site with no PDF need not pay for it

    try:
        with pypdfium2.PdfDocument(original.body) as pdf:
            return _read(pdf, most_letters)
    except pypdfium2.PdfiumError as error:
        raise Unreadable(f"the PDF is damaged or needs a password: {error}") from None


FORMAT = Format((PDF_TYPE,), read_pdf, version=1)


def _read(pdf: Any, most_letters: int) -> Document:
    from pypdfium2 import PdfiumError

    title = _property(pdf, "Title")
    document = Document(
        title="" if _NO_TITLE.fullmatch(title) else title,
        description=_property(pdf, "Subject"),
        keywords=_property(pdf, "Keywords"),
        modified=_date(_property(pdf, "ModDate") or _property(pdf, "CreationDate")),
    )
    for number in range(len(pdf)):
        try:
            with closing(pdf[number]) as page:
                text = _BROKEN_WORD.sub("", page.get_textpage().get_text_range()[:most_letters])
        except PdfiumError:
            document.damaged_pages.append(number + 1)
            continue
        if not document.title and not document.blocks:
            document.title = title_line(text)
        paragraphs = [line for part in _PARAGRAPH_END.split(text) if (line := one_line(part))]
        document.blocks += paragraphs
        document.anchors += [f"page={number + 1}"] * len(paragraphs)
        most_letters -= len(text)
        if most_letters <= 0:
            break
    if document.damaged_pages and not document.blocks:
        raise Unreadable("the PDF is damaged: no page with text can be read")
    document.kinds = PARAGRAPH * len(document.blocks)
    return document


def _property(pdf: Any, name: str) -> str:
    try:
        return one_line(pdf.get_metadata_value(name))
    except UnicodeDecodeError as error:  # half a surrogate, as from a title that was cut short
        return one_line(error.object.decode("utf-16-le", "ignore"))


def _date(written: str) -> int | None:
    """Return seconds since 1970 for a PDF date, such as `D:20240131090000+01'00'`."""
    date = re.match(r"(?:D:)?(\d{8})(\d{6})?([+-]\d\d'\d\d)?", written)
    if not date:
        return None
    zone = (date[3] or "Z").replace("'", "")
    return parse_date(f"{date[1]}T{date[2] or '000000'}{zone}")
