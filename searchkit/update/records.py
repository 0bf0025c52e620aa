"""Publishes records: a whole table, which replaces its earlier rows, or some rows by themselves."""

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
from searchkit.extract.format import Original
from searchkit.layout import IndexFolder
from searchkit.records import columns, values
from searchkit.records.columns import Choices, Column, key_of
from searchkit.records.files import RowFile
from searchkit.records.table import Addresses, Table
from searchkit.storage import locks
from searchkit.update import closing as closings
from searchkit.update import pushing
from searchkit.update.crawling import PAUSED, Progress
from searchkit.update.overlay import sync_overlay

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


def _decide(table: Table, layout: Layout, file: RowFile | None) -> None:
    choices = Choices(
        next(iter(table.keys_under([layout.title or ""])), ""),
        table.keys_under(layout.text),
        table.keys_under(layout.skip),
        layout.decimal or "",
        layout.dates or "",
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
        memory = {
            "title": layout.title,
            "text": [own.name for own in report.columns if own.role == columns.TEXT],
            "skip": list(layout.skip),
            "last": next(reversed(table.places), ""),
            "ends_with_newline": not file or file.ends_with_newline,
        }
        source = sources.SourceRecord(sources.PUSH, sources.RECORDS + name, memory)
        with CrawlDb(folder, create=True) as db, locks.held(folder.file("records.lock")):
            _replace(Crawl(db, sync_overlay), table, source, report, force, progress)
    return report


def _replace(
    crawl: Crawl,
    table: Table,
    source: sources.SourceRecord,
    report: RecordsReport,
    force: bool,
    progress: Progress,
) -> None:
    db, pusher = crawl.db, Pushing(crawl)
    held = pushes.held_digests(db, source.address)
    gone = [url for url in held if url not in table.places]
    earlier = next((own for own in sources.stored(db) if own.address == source.address), source)
    is_cut = not force and _has_lost_its_end(earlier, source, gone)
    if is_cut or (
        gone and not force and losses.is_large(len(gone), len(held), crawl.config.max_loss)
    ):
        cause = f"{report.name} lacks {len(gone):,} of its {len(held):,} earlier rows"
        cause += ", and ends within a line" * is_cut + "; those are kept"
        cure = "if the change is meant, run again with --force"
        report.problems.append(Error(cause, cure, code="mass_loss"))
    torn = source.options["last"] if is_cut else None
    if report.problems:  # the other rows count all the same, since one may have been closed
        gone, source = [], earlier

    def changed() -> Iterator[Original]:
        for file in table.files():
            known = held.get(file.url)
            is_same = known and (
                known == digest_of(file) or known == digest_of(pusher.complete(file))
            )
            if not is_same and file.url != torn:
                yield file

    options = Options(on_page=lambda page: progress("reading", page.done, page.known))
    for url, (reason, detail) in pusher.store(changed(), source.address, options).items():
        if reason == "indexed":
            report.changed += bool(held.get(url))
            report.added += not held.get(url)
        elif reason == "blocked":
            report.blocked += 1
        elif len(report.problems) < 10:
            report.problems.append(reasons.cannot_read(table.places[url], reason, detail))
    with locks.publish_lock(db.folder), db.writing():
        pushes.drop(db, gone)
        sources.finish_round(db, sources.remember(db, source))
    report.removed = sum(bool(held[url]) for url in gone)
    held.clear()  # publishing needs the memory
    table.places.clear()
    if not pushing.publish_pushed(db, progress):
        report.problems.append(Error(PAUSED))
    report.closed = closings.closed_by_default(db)


def _has_lost_its_end(
    earlier: sources.SourceRecord, now: sources.SourceRecord, gone: list[str]
) -> bool:
    """A file that is cut off in a last cell is still CSV, and may lack too few rows to tell."""
    had_newline, has_newline = (own.options.get("ends_with_newline") for own in (earlier, now))
    return bool(had_newline and not has_newline and earlier.options["last"] in gone)


def push_rows(folder: IndexFolder, rows: Rows, url: str | None) -> list[pushing.Pushed]:
    """Publish rows as pushed pages. Their columns are read as those of the index's tables were."""
    with CrawlDb(folder, create=True) as db:
        known = [
            own.options for own in sources.stored(db) if own.address.startswith(sources.RECORDS)
        ]
    addresses = Addresses(url, is_literal=bool(url and "{" not in url))
    with _table(folder, rows, addresses, None) as (table, file):
        if not table.places:
            raise UsageError("there is no record", "send a JSON object for each")
        titles = (own.get("title") for own in known)
        layout = Layout(
            title=next((own for own in titles if own and key_of(own) in table.names), None),
            text=[name for own in known for name in own.get("text", ())],
            skip=[name for own in known for name in own.get("skip", ())],
        )
        _decide(table, layout, file)
        return pushing.push(
            folder, ((own.url, own.body, own.content_type) for own in table.files())
        )
