"""Writes the pages' texts, for excerpts. Short pages share a piece, and a long one has several."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from searchkit.core.blocks import OPENS_SECTION
from searchkit.index.documents import StoredDocument
from searchkit.logs import iso_time
from searchkit.search import translations
from searchkit.static.columns import gaps_between
from searchkit.static.output import Output, as_json
from searchkit.static.selection import Selection
from searchkit.text.fields import IMAGE

LEAST_FULL = 0.7  # of a piece, for it to end with a section
LONGEST_TABLE, TABLE_PART = 10_000, 256  # rows


def write(selection: Selection, output: Output, size: int) -> list[list[Any]]:
    """Return the parts of the table of pieces.

    A row has a piece's first page, less that of the row before; its first position there; and its
    name. A part is listed by its first row.
    """
    rows = [(*start, output.piece(as_json(parts))) for start, parts in _cut(selection, size)]
    step = TABLE_PART if len(rows) > LONGEST_TABLE else LONGEST_TABLE
    table = []
    for at in range(0, len(rows), step):
        pages, positions, names = zip(*rows[at : at + step], strict=True)
        part = as_json([gaps_between(pages), positions]) + b"\0" + bytes.fromhex("".join(names))
        table.append([pages[0], positions[0], output.piece(part)])
    return table


def _cut(selection: Selection, size: int) -> Iterator[tuple[tuple[int, int], list[dict[str, Any]]]]:
    families: dict[str, list[StoredDocument]] = defaultdict(list)
    for document in selection.headers:
        if document.translation_key:
            families[document.translation_key].append(document)
    parts: list[dict[str, Any]] = []
    start, used = (0, 0), 0
    for number, known in enumerate(selection.headers):
        (document,) = selection.index.documents(
            [known.id]
        )  # the header stays, and must not hold its text
        header = _header(selection, document, families[document.translation_key])
        passages = _passages(selection, document)
        header_size = len(as_json(header))
        lengths = [sum(map(len, passage[1:])) for passage in passages]
        if parts and used + header_size + sum(lengths) > size:
            yield start, parts
            parts, start, used = [], (number, 0), 0
        parts.append(header | {"passages": []})
        used, left = used + header_size, sum(lengths)
        for passage, length in zip(passages, lengths, strict=True):
            room = size * (LEAST_FULL if passage[1] == OPENS_SECTION else 1)
            if parts[-1]["passages"] and used > room and used + left > size / LEAST_FULL:
                yield start, parts
                parts, start, used = [header | {"passages": []}], (number, passage[0]), 0
            parts[-1]["passages"].append(passage)
            used, left = used + length, left - length
    if parts:
        yield start, parts


def _passages(selection: Selection, document: StoredDocument) -> list[list[Any]]:
    if document.noarchive and selection.address(document.url) == document.url:
        return []  # this would be a copy of it, on another site
    pairs = zip(document.passage_starts(), document.all_passages(), strict=False)
    return [
        [at, passage.start, passage.anchor, passage.title, passage.kinds, *passage.blocks]
        for at, passage in pairs
    ]


def _header(
    selection: Selection, document: StoredDocument, family: list[StoredDocument]
) -> dict[str, Any]:
    fields, date = document.field_values(), selection.date_of(document)
    if IMAGE in fields:
        fields[IMAGE] = [selection.address(str(url)) for url in fields[IMAGE]]
    return {
        "url": selection.address(document.address),
        "title": document.title,
        "description": document.description,
        "size": document.size,
        "modified": date and iso_time(date),
        "type": document.type,
        "language": document.main_language or None,
        "stemmer": document.stemmer,
        "fields": fields,
        "translations": [
            {"lang": other.lang, "url": selection.address(other.url)}
            for other in translations.others_in(family, document)
        ],
        "versions": [
            {"version": other.version, "url": selection.address(other.url)}
            for other in translations.versions_in(family or [document], document)
        ],
    }
