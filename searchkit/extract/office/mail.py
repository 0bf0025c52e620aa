"""Reads a mail message with its attachments. Its links are not followed, as one may unsubscribe."""

from collections.abc import Iterator
from email import message_from_bytes, policy
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import EmailMessage, MIMEPart
from urllib.parse import quote

from msgspec.structs import replace

from searchkit import urls
from searchkit.extract import media_types
from searchkit.extract.document import Document, Unreadable, one_line
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.office.building import PART_HEADING, Builder

MOST_ATTACHMENTS = 100
MAIL_TYPE = "message/rfc822"


def read_mail(original: Original, options: ReadOptions) -> Document:
    message = message_from_bytes(
        original.body.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default
    )
    if not message.keys():
        raise Unreadable("it is no mail message")
    with Builder(original, options) as builder:
        builder.describe("", _header(message, "From"), _header(message, "Date"))
        builder.document.title = one_line(_header(message, "Subject"))
        body = message.get_body(("html", "plain"))
        if body is not None:
            _add_part(builder, body, "")
        for name in filter(message.__contains__, ("From", "To", "Cc")):
            builder.add(f"{name}: {_header(message, name)}")
        is_one_file = body is None and message.get_content_maintype() != "multipart"
        attached = [message] if is_one_file else list(_attachments(message, body))
        for number, part in enumerate(attached[:MOST_ATTACHMENTS], 1):
            name = one_line(part.get_filename() or f"Attachment {number}")
            builder.part = f"attachment={number}"
            builder.add(name, PART_HEADING)
            _add_part(builder, part, name)
    return builder.document


FORMAT = Format((MAIL_TYPE,), read_mail, revision=2, is_packed=True, has_parts=True)


def page_in(archive: Original) -> Original:
    """Return the page in a web archive, an MHT file, which has the form of a mail."""
    parts = message_from_bytes(archive.body.lstrip(b"\xef\xbb\xbf\r\n ")).walk()
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    body = page.get_payload(decode=True) if page else b""
    kind = f"text/html; charset={page.get_content_charset() if page else ''}"
    return replace(archive, body=body if isinstance(body, bytes) else b"", content_type=kind)


def _header(message: EmailMessage, name: str) -> str:
    """Return a header as text. Python's own reading fails on odd names and some charsets."""
    given = (value for key, value in message.raw_items() if key.lower() == name.lower())
    raw = " ".join(next(given, "").splitlines()).encode(errors="surrogateescape")
    try:
        parts = decode_header(raw.decode("latin-1"))
    except HeaderParseError:
        parts = [(raw, None)]
    return "".join(
        Original(
            "",
            part.encode("latin-1") if isinstance(part, str) else part,
            f"text/plain; charset={charset}" if charset else "",
        ).plain_text()
        for part, charset in parts
    )


def _attachments(message: EmailMessage, body: object) -> Iterator[EmailMessage]:
    is_choice = message.get_content_type() == "multipart/alternative"
    for part in message.iter_parts():
        assert isinstance(part, EmailMessage)
        if part.get_content_maintype() == "multipart":
            yield from _attachments(part, body)
        elif (
            part is not body and not is_choice and (part.get_filename() or "Content-ID" not in part)
        ):
            yield part


def _add_part(builder: Builder, part: MIMEPart, name: str) -> None:
    kind, outer = part.get_content_type(), builder.original
    address = urls.folder_of(outer.url) + quote(name, errors="replace")
    if kind in media_types.VAGUE_TYPES:
        kind = media_types.type_by_name(address)
    inner = part.get_payload() if part.is_multipart() else None
    body = (
        inner[0].as_bytes()
        if isinstance(inner, list) and isinstance(inner[0], EmailMessage)
        else part.get_payload(decode=True)
    )
    if not isinstance(body, bytes) or builder.options.read_part is None:
        return
    charset = f"; charset={part.get_content_charset()}" if part.get_content_charset() else ""
    try:
        found = builder.options.read_part(
            replace(outer, url=address, body=body, content_type=kind + charset, file_name="")
        )
    except Unreadable as error:
        builder.document.cut = f"without {name or 'its text'}: {error}"
        return
    if found and kind == MAIL_TYPE:
        builder.add(found.title)
    if found:
        builder.add_document(found)
