"""Writes vectors.bin, which `index/vectors.py` reads, and takes its word table back."""

import json
import zlib
from array import array
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searchkit.index.vectors import FORMAT, intact
from searchkit.layout import IndexFolder
from searchkit.storage import files
from searchkit.store.embedding.arrays import grouped, stacked, unit_scales
from searchkit.store.embedding.table import Table

# A page's id, its `text_stamp`, and the vectors of its passages and of their headings.
Page = tuple[int, int, list[bytes], list[bytes]]
Arrays = dict[str, NDArray[Any]]


def write_vectors(folder: IndexFolder, pages: Iterable[Page], table: Table, **header: str) -> None:
    """The pages come in the order of their ids."""
    width = table.numbers.shape[1]
    if arrays := _of_pages(pages, width):
        facts = {"width": width, "changes_left": table.changes_left}
        _write(folder, arrays | _of_table(table), {**header, **facts})
    else:
        Path(folder.vectors).unlink(missing_ok=True)


def _of_pages(pages: Iterable[Page], width: int) -> Arrays:
    ids, stamps, starts, data = array("q"), array("I"), array("q", [0]), bytearray()
    known: dict[bytes, int] = {}  # many pages share their headings
    heading_rows, heading_starts = array("i"), array("q", [0])
    for page, stamp, passages, of_headings in pages:
        heading_rows.extend(known.setdefault(vector, len(known)) for vector in of_headings)
        heading_starts.append(len(heading_rows))
        ids.append(page)
        stamps.append(stamp)
        starts.append(starts[-1] + len(passages))
        data += b"".join(passages)
    if not data:
        return {}
    vectors, headings = np.frombuffer(data, np.int8).reshape(-1, width), stacked([*known], width)
    centres, groups = grouped(vectors, int(len(vectors) ** 0.5))
    order = np.argsort(groups, kind="stable")
    return {
        "pages": np.asarray(ids),
        "stamps": np.asarray(stamps),
        "centres": centres,
        "centre_scales": unit_scales(centres),
        "group_starts": np.searchsorted(groups[order], np.arange(len(centres) + 1)),
        "passages": vectors[order],
        "passage_scales": unit_scales(vectors)[order],
        "owners": np.repeat(np.arange(len(ids), dtype=np.int32), np.diff(starts))[order],
        "passage_starts": np.asarray(starts),
        "passage_rows": np.argsort(order).astype(np.int32),
        "headings": headings,
        "heading_scales": unit_scales(headings),
        "heading_starts": np.asarray(heading_starts),
        "heading_rows": np.asarray(heading_rows),
    }


def _of_table(table: Table) -> Arrays:
    keys = [key.encode() for key in table.keys]
    return {
        "keys": np.frombuffer(b"".join(keys), np.uint8),
        "key_starts": np.array([0, *accumulate(map(len, keys))], np.int32),
        "from_site": table.is_from_site.astype(np.uint8),
        "words": table.numbers,
        "word_scales": table.scales,
    }


def _write(folder: IndexFolder, arrays: Arrays, header: dict[str, object]) -> None:
    # With the widest numbers first, every array is aligned.
    arrays = dict(sorted(arrays.items(), key=lambda named: -named[1].itemsize))
    checksum = 0
    for numbers in arrays.values():
        checksum = zlib.crc32(numbers.data, checksum)
    listed = [(name, numbers.dtype.char, numbers.nbytes) for name, numbers in arrays.items()]
    line = json.dumps(header | {"format": FORMAT, "arrays": listed, "checksum": checksum})
    files.check_room(folder.path, sum(numbers.nbytes for numbers in arrays.values()))
    draft = Path(folder.vectors + ".tmp")
    with draft.open("wb") as file:
        file.write(line.ljust(len(line) | 63).encode() + b"\n")
        file.writelines(numbers.data for numbers in arrays.values())
    files.share_like(folder.path, draft)
    files.sync(draft)
    draft.replace(folder.vectors)


def published_table(folder: IndexFolder, model: str) -> Table | None:
    if not (vectors := intact(folder.vectors)) or vectors.header["model"] != model:
        return None
    arrays, header = vectors.arrays, vectors.header
    return Table(
        vectors.table.every_key(),
        np.asarray(arrays["words"]).reshape(-1, header["width"]),
        np.asarray(arrays["word_scales"]),
        np.asarray(arrays["from_site"], bool),
        header["changes_left"],
    )
