"""Compares a table's file with its stored rows, and with what has been written over them since."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from searchkit.config.access import EVERYONE
from searchkit.extract import record
from searchkit.extract.html.metadata import readers_in
from searchkit.extract.rows import columns
from searchkit.extract.rows.cells import READERS, Cells, readers_of
from searchkit.extract.rows.columns import Column
from searchkit.extract.rows.record import RowWriter
from searchkit.extract.rows.table import Table
from searchkit.store import originals, protections, pushes, sources, tables
from searchkit.store.database import CrawlDb
from searchkit.store.versions import digest_of

_WORDED = re.compile(r"(?:<[^<>]*>|&(?:nbsp|#160);|\W)*+\w")


@dataclass
class Difference:
    """What a file would do, by the rows' addresses."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    rejoined: list[str] = field(default_factory=list)  # a PUT and the file now say the same
    gone: list[str] = field(default_factory=list)
    unpublished: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # as a later write has left them
    # Among those above:
    blanked: set[str] = field(default_factory=set)
    opened: set[str] = field(default_factory=set)
    revealed: set[str] = field(default_factory=set)  # they were not public, and now say nothing
    open_additions: set[str] = field(default_factory=set)
    fingerprints: dict[str, bytes] = field(default_factory=dict)  # of all the file's rows


def shown_keys(decided: Mapping[str, Column]) -> list[str]:
    return sorted(key for key, column in decided.items() if column.role not in columns.KEPT_OUT)


class Comparison:
    def __init__(
        self,
        db: CrawlDb,
        source: sources.SourceRecord,
        table: Table,
        writer: RowWriter,
    ) -> None:
        self.db, self.table, self.writer = db, table, writer
        self.name = source.address.removeprefix(sources.RECORDS)
        self.held = tables.held_digests(db, source.address)
        self.others = {  # the addresses of each other table
            name: set(tables.held_digests(db, other.address))
            for name, other in tables.stored(db).items()
            if name != self.name
        }
        self.were_left_out = tables.with_outcome(db, "not_public")
        self._state_keys = table.state_keys()
        self.closed = tables.closed_rows(db)
        self.earlier = tables.fingerprints(db, self.name)
        self._pushed = tables.held_digests(db, sources.GIVEN)
        # The rows that a PUT, a push or a removal has written over.
        self.overridden = {url for url, digest in self.held.items() if not digest}
        self.overridden.update(self._pushed)

    def earlier_rows(self) -> set[bytes]:
        return self.earlier.of_rows if self.earlier else set()

    def has_page(self, url: str) -> bool:
        return bool(self.held.get(url) or self._pushed.get(url))

    def difference(self, overwrite: bool) -> Difference:
        """Only the columns that are shown count, so that a new or a withheld one undoes no PUT."""
        found, keys, earlier = Difference(), shown_keys(self.writer.decided), self.earlier
        as_before: Container[str] = (
            self.held.keys() & self.table.public.keys() if not earlier else ()
        )
        if earlier and earlier.keys != keys:
            hashes = self.table.fingerprints(earlier.keys)
            as_before = {url for url, hashed in hashes if hashed in earlier.of_rows}
        stored = (
            self.earlier_rows() if earlier and earlier.reading == self.writer.signature() else ()
        )
        known = self.overridden.union(
            tables.with_outcome(self.db, "row_gone"), *self.others.values()
        )
        for url, fingerprint in self.table.fingerprints(keys):
            found.fingerprints[url] = fingerprint
            if fingerprint in stored and self.held.get(url) and url not in self._pushed:
                continue
            is_as_before = url in as_before
            if earlier and earlier.keys == keys:
                is_as_before = fingerprint in earlier.of_rows
            if url in self.table.public:
                self._compare(found, url, may_be_kept=is_as_before and not overwrite)
            elif overwrite or not is_as_before if url in known else url in self.held:
                found.unpublished.append(url)
        found.gone = [url for url in self.held if url not in found.fingerprints]
        return found

    def _compare(self, found: Difference, url: str, may_be_kept: bool) -> None:
        has_page = self.has_page(url)
        is_new = not (has_page or url in self.overridden or url in self.were_left_out)
        if is_new and url not in self.closed and READERS not in self.table.names:
            found.added.append(url)  # the short way for a first run
            found.open_additions.add(url)
            return
        cells = self.table.cells_at(url)
        has_other_readers = has_page and self._has_other_readers(url, cells)
        is_overridden = url in self.overridden or (has_other_readers and self.earlier)
        if has_page and not has_other_readers and self._is_stored(url, cells):
            if url in self._pushed:
                found.rejoined.append(url)
        elif is_overridden and may_be_kept:
            found.kept.append(url)
        else:
            (found.changed if has_page else found.added).append(url)
            self._note_risks(found, url, cells)

    def _is_stored(self, url: str, cells: Cells) -> bool:
        file, stored = self.writer.file_of(url, cells), self.held.get(url) or self._pushed[url]
        if stored == digest_of(file):
            return True
        protection = protections.of_page(self.db, url)
        return bool(protection) and stored == digest_of(pushes.keep_readers(file, protection))

    def _has_other_readers(self, url: str, cells: Cells) -> bool:
        """A restore brings back a row's text, and leaves it the readers of a later write."""
        written = readers_of(cells)
        return written is not None and readers_in(written) != self.closed.get(url, [])

    def _note_risks(self, found: Difference, url: str, cells: Cells) -> None:
        written, before = readers_of(cells), self.closed.get(url, [])
        readers = before if written is None else readers_in(written)
        if not readers or EVERYONE in readers:
            if before and EVERYONE not in before:
                found.opened.add(url)
            elif not self.has_page(url):
                found.open_additions.add(url)
        if url in self.were_left_out and self._state_keys.isdisjoint(cells):
            found.revealed.add(url)
        # New readers must act, whatever else has happened to the row.
        may_wait = readers == before or url in found.opened
        if may_wait and self.held.get(url) and self._is_blanked(url, cells):
            found.blanked.add(url)

    def _is_blanked(self, url: str, cells: Cells) -> bool:
        """Return True if the row would lose its title, or all its text."""
        lacking = {record.TITLE, record.TEXT} - _worded(self.writer.entries_of(cells))
        content = tables.stored_row(self.db, url) if lacking else None
        stored = originals.original_of(self.db, content) if content else None
        return bool(stored and lacking & _worded(record.entries_in(stored[0].body)))


def _worded(entries: list[record.Entry]) -> set[str]:
    """Return the places that hold more than empty markup."""
    return {place for _, place, values in entries if any(map(_WORDED.match, map(str, values)))}
