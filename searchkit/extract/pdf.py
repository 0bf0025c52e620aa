"""Reads PDF files, with one section for each page, and mends the text that PDFium gives."""

import ctypes
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from searchkit import urls
from searchkit.core.blocks import PARAGRAPH
from searchkit.extract.converter import Ocr
from searchkit.extract.dates import parse_date
from searchkit.extract.document import Document, Link, Unreadable, is_title, one_line
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.media_types import PDF_TYPE
from searchkit.extract.plain import title_line

_PASSWORD_FIELD = 1 << 13
_PARAGRAPH_END = re.compile(r"(?<=[.!?:。])\s*\n|\n\s*\n")
# A scanner may stamp a page's number or a date on its picture.
LONGEST_STAMP = 40

# PDFium marks a hyphen at a line's end as U+FFFE or U+0002 when it is sure of one.
_BROKEN_WORD = re.compile(r"[\ufffe\x02]\s*|(?<=[^\W\d_])[-\u00ad\u2010]\r?\n(?=[a-zß-ÿа-я])")
# TeX's older fonts draw an accent as a sign of its own, before its letter.
_MARKS = dict(
    zip("¨´ˆ˜¸˚ˇ˘˝˙", "\u0308\u0301\u0302\u0303\u0327\u030a\u030c\u0306\u030b\u0307", strict=True)
)
_MARKS["`"] = "\u0300"
# An acute before s is an apostrophe, and a grave that starts a word is a quotation mark.
_LOOSE_ACCENT = re.compile(r"([¨ˆ˜¸˚ˇ˘˝˙]|´(?![st]\b)|(?<=[^\W\d_])`)([A-Za-zı])")
_RIGHT_TO_LEFT = re.compile("[\u05d0-\u06ff]{2,}(?: [\u05d0-\u06ff]+)*")


def read_pdf(original: Original, options: ReadOptions) -> Document:
    import pypdfium2  # only now, as a site with no PDF need not pay for it

    try:
        with pypdfium2.PdfDocument(original.body) as pdf:
            pdf.init_forms()
            return _read(pdf, original, options)
    except pypdfium2.PdfiumError as error:
        raise Unreadable(f"the PDF is damaged or needs a password: {error}") from None


FORMAT = Format((PDF_TYPE,), read_pdf, revision=3)


def _read(pdf: Any, original: Original, options: ReadOptions) -> Document:
    from pypdfium2 import PdfiumError

    url, most_letters, ocr = original.url, options.most_letters, options.ocr
    key = ocr.key_of(original.body) if ocr else ""

    title = _property(pdf, "Title")
    document = Document(
        title=title if is_title(title) else "",
        authors=list(filter(None, [_property(pdf, "Author")[:200]])),
        description=_property(pdf, "Subject"),
        keywords=_property(pdf, "Keywords"),
        modified=_date(_property(pdf, "ModDate") or _property(pdf, "CreationDate")),
    )
    for number in range(len(pdf)):
        try:
            with closing(pdf[number]) as page:
                text = _text_of(page.get_textpage(), most_letters)
                if ocr and _is_picture(page, text):
                    text = _recognised(ocr, page, f"{key} {number}", original.recognised) or text
                text += "".join(f"\n\n{value}" for value in _filled_in(pdf, page))
                for target in filter(None, (urls.resolve(url, link) for link in _links(pdf, page))):
                    document.links.setdefault(target, Link(follow=True))
        except PdfiumError:
            document.damaged_pages.append(number + 1)
            continue
        except Unreadable as error:
            document.cut = f"without page {number + 1}: {error}"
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


def _text_of(text_page: Any, most_letters: int) -> str:
    text = text_page.get_text_range()[:most_letters]
    if not text.isascii():
        text = _RIGHT_TO_LEFT.sub(lambda run: _in_reading_order(text_page, run), text)
    return _mended(text)


def _mended(text: str) -> str:
    """Join broken words, and put loose accents on their letters."""
    return _LOOSE_ACCENT.sub(_composed, _BROKEN_WORD.sub("", text))


def _composed(loose: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", loose[2].replace("ı", "i") + _MARKS[loose[1]])
    return letter if len(letter) == 1 else loose[0]


def _in_reading_order(text_page: Any, run: re.Match[str]) -> str:
    """PDFium reverses every such run, also one that was drawn from the right to begin with."""
    from pypdfium2 import PdfiumError, raw

    ends = (run.start(), run.end() - 1)
    try:
        first, last = (
            text_page.get_charbox(raw.FPDFText_GetCharIndexFromTextIndex(text_page, at))[0]
            for at in ends
        )
    except PdfiumError:
        return run[0]
    is_number = any(map(str.isdigit, run[0]))  # digits run from the left in these scripts too
    return run[0][::-1] if first < last and not is_number else run[0]


def _is_picture(page: Any, text: str) -> bool:
    from pypdfium2 import raw

    if len(text.strip()) > LONGEST_STAMP:
        return False
    width, height = page.get_size()
    pictures = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    is_covered = any(
        2 * (right - left) * (top - bottom) > width * height
        for left, bottom, right, top in pictures
    )
    return is_covered or (not text.strip() and raw.FPDFPage_CountObjects(page) > 0)


def _recognised(ocr: Ocr, page: Any, key: str, known: dict[str, str]) -> str:
    if key not in known:
        known[key] = _mended(ocr.text_of(page))
    return known[key]


def _links(pdf: Any, page: Any) -> Iterator[str]:
    from pypdfium2 import raw

    at, link = ctypes.c_int(), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, at, link):
        action = raw.FPDFLink_GetAction(link)
        if action and (address := _string(raw.FPDFAction_GetURIPath, pdf, action)):
            yield address.rstrip(b"\0").decode(errors="replace")


def _filled_in(pdf: Any, page: Any) -> Iterator[str]:
    """Yield what a form's fields show. They are no part of the page's text."""
    from pypdfium2 import raw

    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        widget = raw.FPDFPage_GetAnnot(page, number)
        if not raw.FPDFAnnot_GetFlags(widget) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            yield from filter(None, [_value_of(pdf.formenv, widget).decode("utf-16-le", "ignore")])
        raw.FPDFPage_CloseAnnot(widget)


def _value_of(form: Any, widget: Any) -> bytes:
    """Return a widget's own text, or else that of its field, unless it is a password."""
    from pypdfium2 import raw

    flags = ctypes.c_float()
    raw.FPDFAnnot_GetNumberValue(widget, b"Ff", flags)
    inherited = raw.FPDFAnnot_GetFormFieldFlags(form, widget) if form else 0
    if (int(flags.value) | inherited) & _PASSWORD_FIELD:
        return b""
    # The value of a button is a name, and no string.
    if raw.FPDFAnnot_GetValueType(widget, b"V") == raw.FPDF_OBJECT_STRING:
        return _string(raw.FPDFAnnot_GetStringValue, widget, b"V", unit=ctypes.c_ushort)
    written = (
        raw.FPDF_FORMFIELD_TEXTFIELD,
        raw.FPDF_FORMFIELD_COMBOBOX,
        raw.FPDF_FORMFIELD_LISTBOX,
    )
    if form and raw.FPDFAnnot_GetFormFieldType(form, widget) in written:
        return _string(raw.FPDFAnnot_GetFormFieldValue, form, widget, unit=ctypes.c_ushort)
    return b""


def _string(function: Callable[..., int], *arguments: object, unit: Any = ctypes.c_char) -> bytes:
    """Call one of PDFium's functions that first tell a length, and then fill a buffer."""
    size = function(*arguments, None, 0)
    buffer = (unit * size)()
    function(*arguments, buffer, size)
    return bytes(buffer)[:size]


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
