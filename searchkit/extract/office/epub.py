"""Reads EPUB books: the chapters in their reading order."""

import posixpath
from urllib.parse import unquote

from searchkit.extract.document import Document, Unreadable
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.office import archives
from searchkit.extract.office.building import Builder


def read_epub(original: Original, options: ReadOptions) -> Document:
    with archives.opened(original.body, options) as archive, Builder(original, options) as builder:
        names = set(archive.namelist())
        roots = archives.parsed(archive, "META-INF/container.xml").iter("{*}rootfile")
        path = next((root.get("full-path", "") for root in roots), "")
        package = archives.parsed(archive, path)
        properties = ("title", "creator", "date", "description", "subject", "language")
        builder.describe(*(archives.text_in(package, name) for name in properties))
        files = {item.get("id"): item.get("href", "") for item in package.iter("{*}item")}
        order = dict.fromkeys(
            files.get(reference.get("idref"), "") for reference in package.iter("{*}itemref")
        )
        # Fonts are often encrypted in a book whose text is not.
        locked = (
            archive.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in names else b""
        )
        for href in filter(None, order):
            if href.encode() in locked:
                raise Unreadable("the book is locked against copying")
            name = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(href)))
            if name in names:
                builder.add_html(archive.read(name), has_links=False)
    return builder.document


FORMAT = Format(("application/epub+zip",), read_epub, revision=2, is_packed=True)
