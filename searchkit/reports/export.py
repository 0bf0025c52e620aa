"""Exports data for other programs: the crawled documents for `dump`, and reports as CSV.

Documents are numbered from 1, in the order of their URLs.
"""

import csv
import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO

from lxml import etree

from searchkit.errors import UsageError
from searchkit.extract.document import Document
from searchkit.layout import adopt_in, make_folder_in
from searchkit.storage import packing
from searchkit.store import inventory
from searchkit.store.database import CrawlDb
from searchkit.text.analysis import words_of


def _word_counts(document: Document) -> dict[str, int]:
    return dict(sorted(Counter(words_of(" ".join(document.blocks))).items()))


@dataclass(frozen=True)
class DumpedPage:
    """A crawled page, with the count of each word and its links out (forward) and in."""

    id: int
    url: str
    title: str
    words: dict[str, int]
    forward_links: list[str]
    backward_links: list[str]


def pages(db: CrawlDb) -> Iterator[DumpedPage]:
    for number, row in enumerate(inventory.documents(db), 1):
        document = Document.unpack(row["document"])
        yield DumpedPage(
            id=number,
            url=row["url"],
            title=document.title,
            words=_word_counts(document),
            forward_links=inventory.links_out(db, row["url"]),
            backward_links=inventory.links_in(db, row["url"]),
        )


def write_xml(db: CrawlDb, output: BinaryIO) -> None:
    with etree.xmlfile(output, encoding="utf-8") as file:
        file.write_declaration()
        with file.element("pages"):
            for page in pages(db):
                element = etree.Element("page", id=str(page.id), url=page.url)
                etree.SubElement(element, "title").text = page.title
                words = etree.SubElement(element, "words")
                for word, count in page.words.items():
                    etree.SubElement(words, "word", count=str(count)).text = word
                for direction in ("forward_links", "backward_links"):
                    links = etree.SubElement(element, direction)
                    for url in getattr(page, direction):
                        etree.SubElement(links, "link").text = url
                file.write(element, pretty_print=True)


def word_lines(db: CrawlDb) -> Iterator[str]:
    """Yield the inverted index, a line for each word: `word page count page count ...`."""
    counts = (_word_counts(Document.unpack(row["document"])) for row in inventory.documents(db))
    for word, rows in groupby(inventory.inverted(counts), key=lambda row: row[0]):
        yield " ".join([word, *(f"{document} {count}" for _, document, count in rows)])


def write_pages(db: CrawlDb, folder: Path) -> int:
    """Write a numbered file for each page, and return how many there are.

    A file holds the page's URL and its depth, a line each, and then the original.
    """
    make_folder_in(db.folder.data, os.path.abspath(folder))
    if any(path.name.isdigit() for path in folder.iterdir()):
        raise UsageError(f"{folder} already holds numbered files", "name an empty folder")
    # The copies are to be no more open to other users than the index is.
    number, mode = 0, 0o666 if os.stat(db.folder.path).st_mode & 0o007 else 0o600
    for number, row in enumerate(inventory.documents(db), 1):
        heading = f"{row['url']}\n{row['depth'] or 0}\n".encode()
        (folder / str(number)).touch(mode)
        (folder / str(number)).write_bytes(heading + packing.unpack(row["original"]))
        adopt_in(db.folder.data, folder / str(number))
    return number


def as_csv(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> str:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(columns)
    writer.writerows([_inert(row.get(column)) for column in columns] for row in rows)
    return output.getvalue()


def _inert(cell: object) -> object:
    """Put an apostrophe before a cell that begins like a formula, which a spreadsheet would run."""
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r\n＝＋－＠"))
    return f"'{cell}" if risky else cell
