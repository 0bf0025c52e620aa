"""Reads the rows that are handed over, and leads some of them to the store."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from typing import IO, Any

from searchkit.config.spider import read_spider_config
from searchkit.extract.format import Original
from searchkit.extract.rows import values
from searchkit.extract.rows.addresses import Pattern
from searchkit.extract.rows.cells import Columns
from searchkit.extract.rows.files import FileOptions, RowFile, chunks_of
from searchkit.extract.rows.record import RowWriter
from searchkit.extract.rows.table import Limits, Shaping, Table
from searchkit.layout import IndexFolder
from searchkit.store.extraction import BATCH_BYTES, BATCH_FILES, SMALL_BATCH, Batch
from searchkit.workers import in_groups

Rows = IO[bytes] | Iterable[Mapping[str, Any]]


@contextmanager
def read_table(
    folder: IndexFolder,
    rows: Rows,
    patterns: list[Pattern],
    shaping: Shaping,
    all_rows: bool,
    options: FileOptions,
) -> Iterator[tuple[Table, RowFile | None]]:
    config, file = read_spider_config(folder), None
    limits = Limits(config.max_url_length, config.max_doc_size)
    with closing(Table(patterns, limits, shaping, all_rows)) as table:
        if hasattr(rows, "read"):
            needed = [pattern.columns for pattern in patterns]
            file = RowFile(rows, needed, limits.largest_row, options)  # type: ignore[arg-type]
        numbered = ((f"row {number}", row) for number, row in enumerate(rows, 1))
        chunks = file.chunks() if file else chunks_of(numbered)
        table.read(chunks, is_delimited=bool(file and file.delimited))
        yield table, file


def usual_mark(file: RowFile | None) -> str:
    """Where cells are parted by anything but commas, either decimal mark is usual."""
    return "" if file and file.delimited and file.delimited.delimiter != "," else values.POINT


def batches_of(table: Table, addresses: Iterable[str], writer: RowWriter) -> Iterator[Batch]:
    """Yield the rows at these addresses, for workers to write and read. Ask in their order."""
    at_once = max(min(BATCH_FILES, BATCH_BYTES // max(table.usual_size, 1)), 1)
    for some in in_groups(addresses, at_once):
        make = partial(_files_of, writer, some, table.chunks_with(some))
        yield Batch(some, make, len(some) * table.usual_size <= SMALL_BATCH)


def _files_of(writer: RowWriter, addresses: list[str], chunks: list[Columns]) -> list[Original]:
    waiting = iter(addresses)
    return [file for chunk in chunks for file in writer.files_of(waiting, chunk)]
