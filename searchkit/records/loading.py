"""Publishes a whole table, in the place of its earlier rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from searchkit.core.row_sets import AddressSet
from searchkit.crawl.pushing import Pusher
from searchkit.errors import Error, UsageError, check_choice
from searchkit.extract.rows import columns, values
from searchkit.extract.rows.addresses import OWN_URL, Pattern
from searchkit.extract.rows.cells import READERS, key_of, lacks_column
from searchkit.extract.rows.columns import Choices, Column
from searchkit.extract.rows.files import RowFile
from searchkit.extract.rows.record import RowWriter
from searchkit.extract.rows.table import Table, keys_under
from searchkit.layout import IndexFolder
from searchkit.logs import counted
from searchkit.records.comparing import Comparison, Difference, shown_keys
from searchkit.records.guard import Guard
from searchkit.records.reading import Rows, batches_of, read_table, usual_mark
from searchkit.storage import locks
from searchkit.store import closing, indexing, reasons, removals, sources, tables, withholding
from searchkit.store.database import CrawlDb
from searchkit.store.indexing import PAUSED, Progress
from searchkit.store.overlay import sync_overlay
from searchkit.store.tables import Known, Memory

MOST_PROBLEMS = 10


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
    kept: int = 0  # the unchanged rows that stay as a PUT, a push or a removal has left them
    left_out: dict[str, int] = field(default_factory=dict)  # those that are not public, by cause
    closed: list[closing.Closed] = field(default_factory=list)  # by default, in the whole index
    problems: list[Error] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems


@dataclass
class Settings:
    """The options of `records`. Columns go by their names."""

    url: str | None
    title: str | None
    text: Sequence[str]
    field: Sequence[str]
    skip: Sequence[str]
    encoding: str | None
    decimal: str | None
    dates: str | None
    all_rows: bool
    overwrite: bool
    force: bool


def replace_table(
    folder: IndexFolder, rows: Rows, name: str, given: Settings, progress: Progress
) -> RecordsReport:
    check_choice("decimal", given.decimal or values.POINT, (values.POINT, values.COMMA))
    check_choice("dates", given.dates or values.DAY_FIRST, (values.DAY_FIRST, values.MONTH_FIRST))
    if not (name.strip() and name.isprintable()):
        raise UsageError(f"{name!r} cannot name the records", "give a short text with --name")
    memory = Memory.of(folder)
    pattern = Pattern(given.url) if given.url else memory.patterns.get(name, Pattern(OWN_URL))
    patterns = [pattern] if given.url or pattern.text == OWN_URL else [pattern, Pattern(OWN_URL)]
    reading = read_table(folder, rows, patterns, memory, given.all_rows, given.encoding)
    with reading as (table, file):
        if not (table.public or table.causes or given.force):
            cure = "nothing was changed; if its earlier rows are to go, add --force"
            raise UsageError(f"{name} has no rows", cure)
        known = memory.columns.get(name, {})
        decided = _decide(table, given, known, usual_mark(file))  # before an index is made
        with CrawlDb(folder, create=True) as db:
            with locks.publish_lock(folder):
                if (latest := Memory(db).for_table(db, name, table.public)) != known:
                    decided = _decide(table, given, latest, usual_mark(file))
                run = _Run(db, name, table, decided, given, progress)
                run.source.options |= {"url": pattern.text, "all_rows": given.all_rows}
                run.remember_columns()
                run.replace_rows(file)
            run.publish()
    return run.report


def _decide(table: Table, given: Settings, known: Known, mark: str) -> Known:
    """Return the file's columns, and those earlier ones that the options change."""
    names = table.names | {
        key: column.name for key, column in known.items() if key not in table.names
    }
    published = [*filter(None, [given.title]), *given.text, *given.field]
    for name in [*published, *given.skip]:
        if table.names and not keys_under([name], names):  # a typo in --skip would publish it
            raise lacks_column(name, table.names.values())
    if both := set(map(key_of, published)) & set(map(key_of, given.skip)):
        raise UsageError(f"the column {min(both)!r} is both published and skipped", "choose one")
    choices = Choices(
        next(iter(table.keys_under([given.title or ""])), ""),
        table.keys_under(given.text),
        table.keys_under(given.field),
        table.keys_under(given.skip),
        given.decimal or "",
        given.dates or "",
        known,
        is_rerun=any(column.role not in columns.KEPT_OUT for column in known.values()),
        usual_mark=mark,
        shop=table.shop,
    )
    absent = {key: column for key, column in known.items() if key not in table.names}
    chosen = keys_under(published, names)
    changed = {
        key: Column(column.name, columns.UNUSED, is_chosen=key in chosen)
        for key, column in absent.items()
        if key in chosen or (choices.title and column.role == columns.TITLE)
    }
    skipped = [*given.skip, *(names[key] for key in keys_under(given.skip, names))]
    changed |= {key_of(name): Column(name, columns.SKIPPED) for name in skipped}
    return changed | columns.decide(table.surveys, choices)


class _Run:
    def __init__(
        self, db: CrawlDb, name: str, table: Table, decided: Known, given: Settings, show: Progress
    ) -> None:
        self.db, self.name, self.table, self.decided = db, name, table, decided
        self.given, self.progress = given, show
        self.pusher = Pusher(db)
        new = sources.SourceRecord(sources.PUSH, sources.RECORDS + name, {})
        self.source = tables.stored(db).get(name, new)
        self.report = RecordsReport(
            name,
            [replace(decided[key]) for key in table.names],
            len(table.public) + table.causes.total(),
            left_out=dict(table.causes.most_common()),
        )
        self.writer = RowWriter(decided, table.surveys)
        self._has_withheld = False

    def remember_columns(self) -> None:
        """A column that is newly kept out leaves the stored rows first, and so every generation."""
        known = tables.stored_columns(self.db).get(self.name, {})
        kept_out = (key for key, column in self.decided.items() if column.role in columns.KEPT_OUT)
        with self.db.writing():
            tables.remember_columns(self.db, self.name, self.decided)
            if any(
                key not in known or known[key].role != self.decided[key].role for key in kept_out
            ):
                withholding.make_due(self.db)
        self._has_withheld = withholding.enforce(self.db)
        sync_overlay(self.db)
        if self._has_withheld:
            indexing.purge(self.db, self.progress)

    def replace_rows(self, file: RowFile | None) -> None:
        db, report = self.db, self.report
        rows = Comparison(db, self.source, self.table, self.writer)
        change = rows.difference(self.given.overwrite)
        guard = Guard(self.pusher.config, rows, change, self.source.options)
        closed = rows.closed & self.table.public
        ends_with_newline = not file or file.ends_with_newline
        if self.given.all_rows:
            change.revealed = rows.set_of()
        if self.given.force:
            guard.accept(ends_with_newline)
        else:
            guard.check(ends_with_newline, has_header=bool(file and file.delimited))
        if closed and READERS not in self.table.names:
            keeping = f"the readers of {counted(len(closed), 'closed row')} stay as they were"
            report.warnings.append(f"{self.name} has no column `readers`, so {keeping}")
        report.problems = [*guard.holds]
        report.blocked = sum(map(removals.Blocks(db).cover, change.kept))
        report.kept = len(change.kept) - report.blocked
        self._warn(rows, change, guard.spared)
        with db.large_cache(), self.pusher.changing():
            self._store(change, guard.spared)
            self._drop(rows, change, guard.spared)
            self._remember_run(rows, change, guard)

    def publish(self) -> None:
        db, report = self.db, self.report
        self.table.forget_rows()  # publishing needs the memory
        # A rollback is to find the rows of before this run, without any newly withheld column.
        if not indexing.publish_pushed(db, self.progress, always=self._has_withheld):
            report.problems.append(Error(PAUSED))
        report.closed = closing.closed_by_default(db)

    def _warn(self, rows: Comparison, change: Difference, spared: AddressSet) -> None:
        written = (change.added | change.changed) - spared
        leaving = ((change.gone | change.unpublished) - spared) & rows.with_page
        overridden = rows.overridden | rows.set_of(tables.with_outcome(self.db, "removed"))
        if undone := (written | leaving) & overridden:
            self.report.warnings.append(
                f"the file undoes what a PUT, a push or a removal did to "
                f"{counted(len(undone), 'row')}, such as {min(undone)}"
            )
        if opened := change.opened - spared:
            rows_opened = counted(len(opened), "closed row")
            self.report.warnings.append(f"it opens {rows_opened} to all, such as {min(opened)}")
        for name, theirs in rows.others.items():
            if shared := written & theirs:
                self.report.warnings.append(
                    f"it takes over {counted(len(shared), 'row')} of {name}, such as {min(shared)}"
                )

    def _store(self, change: Difference, spared: AddressSet) -> None:
        report, due = self.report, (change.added | change.changed | change.rejoined) - spared
        outcomes = self.pusher.put(batches_of(self.table, due, self.writer), self.source.address)
        for done, (url, (reason, detail)) in enumerate(outcomes, 1):
            self.progress("reading", done, len(due))
            if reason == "blocked":
                report.blocked += 1
            elif reason != "indexed":
                if len(report.problems) < MOST_PROBLEMS:
                    place = self.table.place_at(url)
                    report.problems.append(reasons.cannot_read(place, reason, detail))
            elif url in change.changed:
                report.changed += 1
            elif url not in change.rejoined:
                report.added += 1

    def _drop(self, rows: Comparison, change: Difference, spared: AddressSet) -> None:
        gone = change.gone - spared
        tables.drop(self.db, gone)
        tables.unpublish(self.db, change.unpublished)
        tables.drop(self.db, change.unpublished, "not_public")
        tables.note_left_out(self.db, self.table.hidden_rows())
        self.report.removed = len((gone | change.unpublished) & rows.with_page)

    def _remember_run(self, rows: Comparison, change: Difference, guard: Guard) -> None:
        """A row that was held back is still to be known by what it said before."""
        taken = rows.fingerprints_without(guard.spared) if guard.spared else change.fingerprints
        reading = "" if self.report.problems else self.writer.signature()
        known = tables.Fingerprints(shown_keys(self.decided), bytes(taken), reading)
        tables.remember_fingerprints(self.db, self.name, known)
        self.source.options["holds"] = list(map(str, guard.holds))
        sources.finish_round(self.db, sources.remember(self.db, self.source))
