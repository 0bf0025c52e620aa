"""Reads a mail message with its attachments. Its links are not followed, as one may unsubscribe."""

from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from urllib.parse import quote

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
        builder.describe("", str(message.get("From", "")), str(message.get("Date", "")))
        builder.document.title = one_line(str(message.get("Subject", "")))
        body = message.get_body(("html", "plain"))
        if body is not None:
            _add_part(builder, body, "")
        for name in filter(message.__contains__, ("From", "To", "Cc")):
            builder.add(f"{name}: {message[name]}")
        for number, part in enumerate(list(_attachments(message, body))[:MOST_ATTACHMENTS], 1):
            name = one_line(part.get_filename() or f"Attachment {number}")
            builder.part = f"attachment={number}"
            builder.add(name, PART_HEADING)
            _add_part(builder, part, name)
    return builder.document


FORMAT = Format((MAIL_TYPE,), read_mail, revision=1, is_packed=True, has_parts=True)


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
    charset = f"; charset={part.get_content_charset()}" * bool(part.get_content_charset())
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
