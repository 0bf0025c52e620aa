"""Compares a table's file with its stored rows, and with what has been written over them since."""

import re
from collections.abc import Mapping

from searchkit.config.access import EVERYONE
from searchkit.core.row_sets import AddressSet, HashSet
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


class Difference:
    """What a file would do, by the rows' addresses."""

    def __init__(self, table: Table) -> None:
        new = table.public.relative
        self.added, self.changed, self.gone, self.unpublished = new(), new(), new(), new()
        self.rejoined = new()  # a PUT and the file now say the same
        self.kept = new()  # as a later write has left them
        # Among those above:
        self.blanked, self.opened, self.open_additions = new(), new(), new()
        self.revealed = new()  # they were not public, and now say nothing
        self.fingerprints = bytearray()  # of all the file's rows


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
        self.set_of = set_of = table.public.relative
        # The table's own pages that are stored as they were handed over, and all that it keeps.
        self.stored, self.held = self._held_by(source.address)
        self.others = {  # the addresses of each other table
            name: set_of(tables.addresses_of(db, other.address))
            for name, other in tables.stored(db).items()
            if name != self.name
        }
        self.were_left_out = set_of(tables.with_outcome(db, "not_public"))
        self._state_keys = table.state_keys()
        self.closed = set_of(tables.closed_rows(db))
        self.earlier = tables.fingerprints(db, self.name)
        stored_by_push, self._pushed = self._held_by(sources.GIVEN)
        self.with_page = self.stored | stored_by_push
        # The rows that a PUT, a push or a removal has written over.
        self.overridden = (self.held - self.stored) | self._pushed

    def _held_by(self, address: str) -> tuple[AddressSet, AddressSet]:
        stored, others = self.set_of(), self.set_of()
        for url, is_given in tables.held(self.db, address):
            (stored if is_given else others).add(url)
        return stored, stored | others

    def difference(self, overwrite: bool, is_refresh: bool) -> Difference:
        """Only the columns that are shown count, so that a new or a withheld one undoes no PUT.

        Nobody asked for a refresh, so its unchanged rows undo nothing that another table did.
        """
        table, earlier = self.table, self.earlier
        found, keys = Difference(table), shown_keys(self.writer.decided)
        earlier_rows = HashSet(earlier.packed if earlier else b"")
        as_before = self.set_of() if earlier else self.held & table.public
        if earlier and earlier.keys != keys:
            hashes = table.fingerprints(earlier.keys)
            as_before = self.set_of(url for url, hashed in hashes if hashed in earlier_rows)
        untouched = self.set_of()
        if earlier and earlier.reading == self.writer.signature():
            untouched = self.stored - self._pushed
        known = self.overridden | self.set_of(tables.with_outcome(self.db, "row_gone"))
        for theirs in self.others.values():
            known |= theirs
        for url, fingerprint in table.fingerprints(keys):
            found.fingerprints += fingerprint
            if fingerprint in earlier_rows and url in untouched:
                continue
            is_as_before = url in as_before
            if earlier and earlier.keys == keys:
                is_as_before = fingerprint in earlier_rows
            may_be_anothers = is_refresh and is_as_before and url not in self.held
            if may_be_anothers and (url in known or url in self.were_left_out):
                continue
            if url in table.public:
                self._compare(found, url, may_be_kept=is_as_before and not overwrite)
            elif overwrite or not is_as_before if url in known else url in self.held:
                found.unpublished.add(url)
        found.gone = self.held - table.public - table.left_out
        return found

    def fingerprints_without(self, spared: AddressSet) -> bytearray:
        """Return those of the earlier file, and of this one's rows that are not held back."""
        earlier = self.earlier.packed if self.earlier else b""
        found, known = bytearray(earlier), HashSet(earlier)
        for url, fingerprint in self.table.fingerprints(shown_keys(self.writer.decided)):
            if url not in spared and fingerprint not in known:
                found += fingerprint
        return found

    def _compare(self, found: Difference, url: str, may_be_kept: bool) -> None:
        has_page = url in self.with_page
        is_new = not (has_page or url in self.overridden or url in self.were_left_out)
        if is_new and url not in self.closed and READERS not in self.table.names:
            found.added.add(url)  # the short way for a first run
            found.open_additions.add(url)
            return
        cells = self.table.cells_at(url)
        has_other_readers = has_page and self._has_other_readers(url, cells)
        is_overridden = url in self.overridden or (has_other_readers and self.earlier)
        if has_page and not has_other_readers and self._is_stored(url, cells):
            if url in self._pushed:
                found.rejoined.add(url)
        elif is_overridden and may_be_kept:
            found.kept.add(url)
        else:
            (found.changed if has_page else found.added).add(url)
            self._note_risks(found, url, cells)

    def _is_stored(self, url: str, cells: Cells) -> bool:
        file, stored = self.writer.file_of(url, cells), tables.digest_at(self.db, url)
        if stored == digest_of(file):
            return True
        protection = protections.of_page(self.db, url)
        return bool(protection) and stored == digest_of(pushes.keep_readers(file, protection))

    def _has_other_readers(self, url: str, cells: Cells) -> bool:
        """A restore brings back a row's text, and leaves it the readers of a later write."""
        written = readers_of(cells)
        return written is not None and readers_in(written) != self._readers_at(url)

    def _readers_at(self, url: str) -> list[str]:
        return tables.readers_at(self.db, url) if url in self.closed else []

    def _note_risks(self, found: Difference, url: str, cells: Cells) -> None:
        written, before = readers_of(cells), self._readers_at(url)
        readers = before if written is None else readers_in(written)
        if not readers or EVERYONE in readers:
            if before and EVERYONE not in before:
                found.opened.add(url)
            elif url not in self.with_page:
                found.open_additions.add(url)
        if url in self.were_left_out and self._state_keys.isdisjoint(cells):
            found.revealed.add(url)
        # New readers must act, whatever else has happened to the row.
        may_wait = readers == before or url in found.opened
        if may_wait and url in self.stored and self._is_blanked(url, cells):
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
