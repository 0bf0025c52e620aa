"""Reads the web archives that applications put into a Word file in the place of paragraphs."""

import posixpath
from dataclasses import replace

from lxml import etree

from searchkit.extract.document import Document
from searchkit.extract.format import Original, ReadOptions
from searchkit.extract.office import archives, mail

_BODY, _RELATIONS = "word/document.xml", "word/_rels/document.xml.rels"
MOST_CHUNKS = 200


def chunks_of(original: Original, options: ReadOptions) -> list[Document]:
    """Return the document in each `altChunk` of MHT. office-oxide reads those of plain HTML."""
    with archives.opened(original.body, options) as archive:
        has_parts = {_BODY, _RELATIONS} <= set(archive.namelist())
        if not (has_parts and options.read_part and b"aFChunk" in archive.read(_RELATIONS)):
            return []
        relations = archives.parsed(archive, _RELATIONS)
        targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
        ids = dict.fromkeys(map(_id_of, archives.parsed(archive, _BODY).iter("{*}altChunk")))
        names = (_member(targets.get(key, "")) for key in list(ids)[:MOST_CHUNKS])
        pages = (
            mail.page_in(replace(original, body=archive.read(name), file_name=""))
            for name in names
            if name.lower().endswith((".mht", ".mhtml"))
        )
        return list(filter(None, map(options.read_part, pages)))


def _id_of(chunk: etree._Element) -> str:
    return next((str(value) for name, value in chunk.items() if str(name).endswith("}id")), "")


def _member(target: str) -> str:
    return posixpath.normpath(posixpath.join("word", target)).lstrip("/")
