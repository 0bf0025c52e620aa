"""Opens the zip archives that most office files are, and refuses those that unpack too far."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from searchkit.extract.document import Unreadable
from searchkit.extract.format import ReadOptions

# Markup takes many times the room of the text in it.
MOST_UNPACKED = 16  # times MaxDocSize
_MARKUP = (".xml", ".rels", ".vml", ".xhtml", ".html", ".htm", ".opf")
NEEDS_PASSWORD = "it needs a password"


@contextmanager
def opened(body: bytes, options: ReadOptions) -> Iterator[zipfile.ZipFile]:
    most = MOST_UNPACKED * options.most_letters
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            members = archive.infolist()
            markup = sum(
                member.file_size for member in members if member.filename.lower().endswith(_MARKUP)
            )
            others = sum(member.file_size for member in members) - markup
            if markup > most or others > most + 20 * len(body):
                raise Unreadable(
                    f"it unpacks to over {most:,} bytes, {MOST_UNPACKED} times MaxDocSize"
                )
            if any(member.flag_bits & 1 for member in members):
                raise Unreadable(NEEDS_PASSWORD)
            yield archive
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        NotImplementedError,
        etree.XMLSyntaxError,
    ) as error:
        raise Unreadable(f"the file is damaged: {error}"[:200]) from None


def parsed(archive: zipfile.ZipFile, name: str) -> etree._Element:
    with archive.open(name) as member:
        return etree.parse(member, etree.XMLParser(resolve_entities=False)).getroot()


def text_in(root: etree._Element, *names: str) -> str:
    """Return the text of the first element with the first of these local names that has any."""
    texts = ((element.text or "").strip() for name in names for element in root.iter("{*}" + name))
    return next(filter(None, texts), "")
