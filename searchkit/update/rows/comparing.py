"""Compares a table's file with its stored rows, and with what has been written over them since."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from searchkit.config.access import EVERYONE
from searchkit.crawl.db import originals, sources, tables
from searchkit.crawl.extraction import digest_of
from searchkit.crawl.pushing import Pushing
from searchkit.extract import record
from searchkit.extract.format import Original
from searchkit.extract.html.metadata import readers_in
from searchkit.records import columns
from searchkit.records.cells import Cells, as_text
from searchkit.records.columns import Column
from searchkit.records.table import Table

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


def _fingerprint(url: str, cells: Cells, keys: Iterable[str]) -> bytes:
    """Only the columns that are shown count, so that a new or a withheld one undoes no PUT."""
    shown = [(key, *map(as_text, cells[key])) for key in keys if key in cells]
    return hashlib.blake2b(
        ascii([url, shown]).encode(), digest_size=tables.FINGERPRINT_SIZE
    ).digest()


def shown_keys(decided: Mapping[str, Column]) -> list[str]:
    return sorted(key for key, column in decided.items() if column.role not in columns.KEPT_OUT)


class Comparison:
    def __init__(
        self,
        pusher: Pushing,
        source: sources.SourceRecord,
        table: Table,
        decided: dict[str, Column],
    ) -> None:
        db = self.db = pusher.db
        self.pusher, self.table, self.decided = pusher, table, decided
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

    def file_at(self, url: str) -> Original:
        return self.table.file_at(url, self.decided)

    def has_page(self, url: str) -> bool:
        return bool(self.held.get(url) or self._pushed.get(url))

    def difference(self, overwrite: bool) -> Difference:
        found, keys = Difference(), shown_keys(self.decided)
        for url in self.table.places:
            cells = self.table.cells_at(url)
            found.fingerprints[url] = _fingerprint(url, cells, keys)
            has_other_readers = self.has_page(url) and self._has_other_readers(url, cells)
            is_overridden = url in self.overridden or (has_other_readers and self.earlier)
            if self.has_page(url) and not has_other_readers and self._is_stored(url, cells):
                if url in self._pushed:
                    found.rejoined.append(url)
            elif is_overridden and not overwrite and self._is_as_before(url, cells):
                found.kept.append(url)
            else:
                (found.changed if self.has_page(url) else found.added).append(url)
                self._note_risks(found, url, cells)
        known = self.overridden.union(
            tables.with_outcome(self.db, "row_gone"), *self.others.values()
        )
        for url in self.table.left_out:
            cells, name = self.table.cells_at(url), f"{url} is not public"
            found.fingerprints[url] = _fingerprint(name, cells, keys)
            is_news = overwrite or not self._is_as_before(name, cells)
            if is_news if url in known else url in self.held:
                found.unpublished.append(url)
        found.gone = [url for url in self.held if url not in found.fingerprints]
        return found

    def _is_as_before(self, url: str, cells: Cells) -> bool:
        if self.earlier is None:
            return url in self.held
        return _fingerprint(url, cells, self.earlier.keys) in self.earlier.of_rows

    def _is_stored(self, url: str, cells: Cells) -> bool:
        file, stored = self.table.file_of(url, cells, self.decided), self.held.get(url)
        stored = stored or self._pushed[url]
        return stored == digest_of(file) or stored == digest_of(self.pusher.complete(file))

    def _has_other_readers(self, url: str, cells: Cells) -> bool:
        """A restore brings back a row's text, and leaves it the readers of a later write."""
        written = self.table.readers_of(cells)
        return written is not None and readers_in(written) != self.closed.get(url, [])

    def _note_risks(self, found: Difference, url: str, cells: Cells) -> None:
        written, before = self.table.readers_of(cells), self.closed.get(url, [])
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
        lacking = {record.TITLE, record.TEXT} - _worded(self.table.entries_of(cells, self.decided))
        content = tables.stored_row(self.db, url) if lacking else None
        stored = originals.original_of(self.db, content) if content else None
        return bool(stored and lacking & _worded(record.entries_in(stored[0].body)))


def _worded(entries: list[record.Entry]) -> set[str]:
    """Return the places that hold more than empty markup."""
    return {own.place for own in entries if any(map(_WORDED.match, map(str, own.values)))}
