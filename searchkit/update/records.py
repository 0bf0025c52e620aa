"""Publishes records: a whole table, which replaces its earlier rows, or some rows by themselves."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import IO, Any

from searchkit.config.spider import read_spider_config
from searchkit.crawl import reasons
from searchkit.crawl.db import pushes, sources
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.extraction import digest_of
from searchkit.crawl.policy import losses
from searchkit.crawl.pushing import Pushing
from searchkit.crawl.run import Crawl, Options
from searchkit.errors import Error, UsageError, check_choice
from searchkit.extract.dates import DAY
from searchkit.extract.format import Original
from searchkit.layout import IndexFolder
from searchkit.logs import counted
from searchkit.records import columns, values
from searchkit.records.columns import Choices, Column, key_of
from searchkit.records.files import RowFile
from searchkit.records.table import Addresses, Table
from searchkit.storage import locks
from searchkit.update import closing as closings
from searchkit.update import pushing
from searchkit.update.crawling import PAUSED, Progress
from searchkit.update.overlay import sync_overlay

MOST_PROBLEMS = 10

Rows = IO[bytes] | Iterable[Mapping[str, Any]]


@dataclass
class RecordsReport:
    """What became of a table's columns and rows."""

    name: str
    columns: list[Column]
    rows: int
    added: int = 0
    changed: int = 0
    removed: int = 0
    blocked: int = 0
    closed: list[closings.Closed] = field(default_factory=list)  # by default, in the whole index
    problems: list[Error] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems


@dataclass
class Layout:
    """What the user has said of the rows. Columns go by their names."""

    url: str | None = None
    title: str | None = None
    text: Sequence[str] = ()
    skip: Sequence[str] = ()
    encoding: str | None = None
    decimal: str | None = None
    dates: str | None = None


@contextmanager
def _table(
    folder: IndexFolder, rows: Rows, addresses: Addresses, encoding: str | None
) -> Iterator[tuple[Table, RowFile | None]]:
    config = read_spider_config(folder)
    with closing(Table(addresses, config.max_url_length, config.max_doc_size)) as table:
        file = RowFile(rows, addresses.columns, encoding) if hasattr(rows, "read") else None  # type: ignore[arg-type]
        table.read(file or ((f"row {number}", row) for number, row in enumerate(rows, 1)))
        yield table, file


def _decide(
    table: Table, layout: Layout, file: RowFile | None, known: Iterable[Column] = ()
) -> None:
    choices = Choices(
        next(iter(table.keys_under([layout.title or ""])), ""),
        table.keys_under(layout.text),
        table.keys_under(layout.skip),
        layout.decimal or "",
        layout.dates or "",
        {key_of(column.name): column for column in known},
    )
    # Where cells are parted by anything but commas, either decimal mark is usual.
    table.decide(choices, values.POINT * (not file or file.delimiter in ","))


def replace_table(
    folder: IndexFolder, rows: Rows, name: str, layout: Layout, force: bool, progress: Progress
) -> RecordsReport:
    check_choice("decimal", layout.decimal or values.POINT, (values.POINT, values.COMMA))
    check_choice("dates", layout.dates or values.DAY_FIRST, (values.DAY_FIRST, values.MONTH_FIRST))
    if not (name.strip() and name.isprintable()):
        raise UsageError(f"{name!r} cannot name the records", "give a short text with --name")
    with _table(folder, rows, Addresses(layout.url), layout.encoding) as (table, file):
        table.check_named([*filter(None, [layout.title]), *layout.text, *layout.skip])
        _decide(table, layout, file)
        if not (table.places or force):
            cure = "nothing was changed; if its earlier rows are to go, add --force"
            raise UsageError(f"{name} has no rows", cure)
        report = RecordsReport(name, list(table.columns.values()), len(table.places))
        with CrawlDb(folder, create=True) as db, locks.held(folder.file("records.lock")):
            source = sources.SourceRecord(sources.PUSH, sources.RECORDS + name, {})
            source = next((own for own in _tables(db) if own.address == source.address), source)
            source.options |= {"columns": list(map(vars, report.columns)), "skip": layout.skip}
            change = _Change(Crawl(db, sync_overlay), table, source, report)
            change.guard(not file or file.ends_with_newline, force)
            change.carry_out(progress)
    return report


def _tables(db: CrawlDb) -> list[sources.SourceRecord]:
    return [own for own in sources.stored(db) if own.address.startswith(sources.RECORDS)]


class _Change:
    """What a table's new rows do to its earlier ones."""

    def __init__(
        self, crawl: Crawl, table: Table, source: sources.SourceRecord, report: RecordsReport
    ) -> None:
        self.db, self.config, self.pusher = crawl.db, crawl.config, Pushing(crawl)
        self.table, self.source, self.report = table, source, report
        self.held = pushes.held_digests(self.db, source.address)
        self.gone = [url for url in self.held if url not in table.places]
        self.spared: set[str] = set()  # the addresses that are to stay as they are

    def _hold(self, cause: str, code: str = "mass_loss") -> None:
        cure = "if the change is meant, run again with --force"
        self.report.problems.append(Error(f"{self.report.name} {cause}", cure, code=code))

    def guard(self, ends_with_newline: bool, force: bool) -> None:
        """Keep the rows that may be lost by mistake. The others count, as one may have closed."""
        memory, last = self.source.options, next(reversed(self.table.places), "")
        names_readers = any(column.role == columns.READERS for column in self.report.columns)
        since = time.time() - self.config.loss_window_days * DAY
        recent = [] if force else [own for own in memory.get("losses", ()) if own[0] > since]
        earlier = sum(count for _, count in recent)
        if not force and not names_readers:
            self.spared = pushes.naming_readers(self.db) & self.table.places.keys()
            if self.spared:
                rows = counted(len(self.spared), "closed row")
                self._hold(f"has no column `readers`, and would open {rows}; those stay", "opens")
        # A file that is cut off in a last cell is still CSV, and may lack too few rows to tell.
        is_doubted = memory.get("ends_with_newline") and not (ends_with_newline or force)
        if is_doubted and (memory["last"] in self.gone or self._may_be_torn(last, names_readers)):
            self._hold("seems to be cut off; its last row, and any missing ones, stay as they were")
            self.gone, self.spared = [], self.spared | {last}
        elif (
            self.gone
            and not force
            and losses.is_large(
                len(self.gone) + earlier, len(self.held) + earlier, self.config.max_loss
            )
        ):
            lately = f", after {earlier:,} lost lately" * bool(earlier)
            self._hold(
                f"lacks {len(self.gone):,} of its {len(self.held):,} rows{lately}; those stay"
            )
            self.gone = []
        else:
            lost = [[time.time(), len(self.gone)]] * bool(self.gone and not force)
            memory |= {
                "last": last,
                "ends_with_newline": ends_with_newline,
                "losses": recent + lost,
            }

    def _may_be_torn(self, last: str, names_readers: bool) -> bool:
        files = (file for file in self.table.files() if file.url == last)
        return not all(map(self._is_same, files)) if last in self.held else names_readers

    def _is_same(self, file: Original) -> bool:
        known = self.held.get(file.url)
        return bool(known) and (
            known == digest_of(file) or known == digest_of(self.pusher.complete(file))
        )

    def _warn_of_takeovers(self) -> None:
        for other in _tables(self.db):
            if other.address == self.source.address:
                continue
            theirs = pushes.held_digests(self.db, other.address).keys() - self.spared
            if shared := self.table.places.keys() & theirs:
                name = other.address.removeprefix(sources.RECORDS)
                self.report.warnings.append(
                    f"it takes over {counted(len(shared), 'row')} of {name}, such as {min(shared)}"
                )

    def carry_out(self, progress: Progress) -> None:
        db, report, held = self.db, self.report, self.held
        self._warn_of_takeovers()
        files = (
            own
            for own in self.table.files()
            if own.url not in self.spared and not self._is_same(own)
        )
        options = Options(on_page=lambda page: progress("reading", page.done, page.known))
        for url, (reason, detail) in self.pusher.store(files, self.source.address, options).items():
            if reason == "indexed":
                report.changed += bool(held.get(url))
                report.added += not held.get(url)
            elif reason == "blocked":
                report.blocked += 1
            elif len(report.problems) < MOST_PROBLEMS:
                report.problems.append(reasons.cannot_read(self.table.places[url], reason, detail))
        with locks.publish_lock(db.folder), db.writing():
            pushes.drop(db, self.gone)
            sources.finish_round(db, sources.remember(db, self.source))
        report.removed = sum(bool(held[url]) for url in self.gone)
        held.clear()  # publishing needs the memory
        self.table.places.clear()
        if not pushing.publish_pushed(db, progress):
            report.problems.append(Error(PAUSED))
        report.closed = closings.closed_by_default(db)


def push_rows(folder: IndexFolder, rows: Rows, url: str | None) -> list[pushing.Pushed]:
    """Publish rows as pushed pages. Their columns are read as those of the index's tables were."""
    with CrawlDb(folder, create=True) as db:
        memories = [source.options for source in _tables(db)]
    known = [Column(**column) for own in memories for column in own.get("columns", ())]
    addresses = Addresses(url, is_literal=bool(url and "{" not in url))
    with _table(folder, rows, addresses, None) as (table, file):
        if not table.places:
            raise UsageError("there is no record", "send a JSON object for each")
        titles = (own.name for own in known if own.role == columns.TITLE)
        layout = Layout(
            title=next((name for name in titles if key_of(name) in table.names), None),
            text=[own.name for own in known if own.role == columns.TEXT],
            skip=[name for own in memories for name in own.get("skip", ())],
        )
        _decide(table, layout, file, known)
        return pushing.push(
            folder, ((own.url, own.body, own.content_type) for own in table.files())
        )
