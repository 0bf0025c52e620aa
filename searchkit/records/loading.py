"""Publishes a whole table, in the place of its earlier rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from searchkit.core.row_sets import AddressSet
from searchkit.crawl.pushing import Pusher
from searchkit.errors import Error, UsageError, check_choice
from searchkit.extract.rows import columns, titles, values
from searchkit.extract.rows.addresses import OWN_URL, Pattern
from searchkit.extract.rows.cells import READERS, key_of, lacks_column
from searchkit.extract.rows.choosing import TableChoice
from searchkit.extract.rows.columns import Choices, Column
from searchkit.extract.rows.files import FileOptions, RowFile
from searchkit.extract.rows.record import RowWriter
from searchkit.extract.rows.table import Shaping, Table, keys_under
from searchkit.layout import IndexFolder
from searchkit.logs import counted
from searchkit.records.comparing import Comparison, Difference, shown_keys
from searchkit.records.guard import Guard
from searchkit.records.reading import Rows, batches_of, read_table, usual_mark
from searchkit.storage import locks
from searchkit.store import (
    closing,
    indexing,
    labels,
    reasons,
    removals,
    sources,
    tables,
    withholding,
)
from searchkit.store.database import CrawlDb
from searchkit.store.indexing import PAUSED, Progress
from searchkit.store.overlay import sync_overlay
from searchkit.store.tables import Known, Memory
from searchkit.text import fields

MOST_PROBLEMS = 10
# The options that a table's source keeps, for a refresh. Its columns keep the others.
_OF_LAST_RUN = "label group table sql encoding decimal dates all_rows origin".split()


@dataclass
class RecordsReport:
    """What became of a table's columns and rows."""

    name: str
    columns: list[Column]
    rows: int
    variants: int = 0  # those of the rows that have gone into another's page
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

    def changes(self) -> dict[str, int]:
        return {name: vars(self)[name] for name in ("added", "changed", "removed", "blocked")}


@dataclass
class Settings:
    """The options of `records`. Columns go by their names."""

    url: str | None = None
    title: str | None = None
    text: Sequence[str] = ()
    field: Sequence[str] = ()
    skip: Sequence[str] = ()
    label: str | None = None
    group: str | None = None
    table: str | None = None
    sql: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    dates: str | None = None
    all_rows: bool = False
    overwrite: bool = False
    force: bool = False
    origin: str = ""  # the path or the address at which the file can be read again
    is_refresh: bool = False

    @classmethod
    def of_last_run(cls, options: Mapping[str, Any]) -> "Settings":
        return cls(**{name: options[name] for name in _OF_LAST_RUN}, is_refresh=True)

    def with_remembered(self, options: Mapping[str, Any]) -> "Settings":
        """A sheet or a query is remembered only for the same file."""
        names = ["label", "group"]
        if self.origin == options.get("origin") and self.table is None and self.sql is None:
            names += "table", "sql"
        return replace(
            self, **{n: options[n] for n in names if n in options and vars(self)[n] is None}
        )


def replace_table(
    folder: IndexFolder, rows: Rows, name: str, given: Settings, progress: Progress
) -> RecordsReport:
    check_choice("decimal", given.decimal or values.POINT, (values.POINT, values.COMMA))
    check_choice("dates", given.dates or values.DAY_FIRST, (values.DAY_FIRST, values.MONTH_FIRST))
    if not (name.strip() and name.isprintable()):
        raise UsageError(f"{name!r} cannot name the records", "give a short text with --name")
    if given.table and given.sql:
        raise UsageError("--table and --sql each say which rows to take", "give only one")
    memory = Memory.of(folder)
    earlier = memory.sources[name].options if name in memory.sources else {}
    given = given.with_remembered(earlier)
    given.label = labels.checked(given.label)
    pattern = Pattern(given.url) if given.url else memory.patterns.get(name, Pattern(OWN_URL))
    patterns = [pattern] if given.url or pattern.text == OWN_URL else [pattern, Pattern(OWN_URL)]
    choice = TableChoice(given.table or "", earlier.get("last_table", ""))
    options = FileOptions(given.encoding, choice, given.sql or "")
    shaping = _shaping(memory, name, given)
    with read_table(folder, rows, patterns, shaping, given.all_rows, options) as (table, file):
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
                run.check_is_same_table()
                run.source.options |= {name: vars(given)[name] for name in _OF_LAST_RUN}
                run.source.options |= {"url": pattern.text, "last_table": choice.name}
                run.remember_columns()
                run.replace_rows(file)
            run.publish()
    return run.report


def _shaping(memory: Memory, name: str, given: Settings) -> Shaping:
    earlier = memory.shaping(name)
    pairs = (option.partition("=") for option in given.field)
    parts = titles.columns_in(given.title or "")
    published = {key_of(column) for column in (*given.field, *given.text, *parts)}
    return Shaping(
        earlier.typed,
        {*earlier.prices, *(key_of(old) for new, _, old in pairs if key_of(new) == fields.PRICE)},
        {*earlier.skipped, *map(key_of, given.skip)} - published,
        [given.title] if given.title and parts else earlier.templates,
        given.group or "",
    )


def _fields_in(options: Sequence[str], names: Mapping[str, str]) -> dict[str, str]:
    """Return the columns that --field names, each with the name that it gives, if any."""
    found = {}
    for option in options:
        new, _, column = option.partition("=")
        if not column or key_of(option) in names:
            new, column = "", option
        found[column.strip()] = new = new.strip().lower()
        if new and not (fields.is_name(new) or new in columns.ROLES):
            cure = "use up to 32 letters, digits, '-' and '_', and no word of the query language"
            raise UsageError(f"{new!r} cannot name a field", cure)
    return found


def _decide(table: Table, given: Settings, known: Known, mark: str) -> Known:
    """Return the file's columns, and those earlier ones that the options change."""
    names = table.names | {
        key: column.name for key, column in known.items() if key not in table.names
    }
    given_fields, parts = _fields_in(given.field, names), titles.columns_in(given.title or "")
    published = [*filter(None, [given.title]), *given.text, *given_fields]
    for name in [*parts, *published, *given.skip]:
        if table.names and not keys_under([name], names):  # a typo in --skip would publish it
            raise lacks_column(name, table.names.values())
    if both := set(map(key_of, published + parts)) & set(map(key_of, given.skip)):
        raise UsageError(f"the column {min(both)!r} is both published and skipped", "choose one")
    if kept_out := [name for name in parts if columns.keeping_out(name, known)]:
        given_fields |= dict.fromkeys(kept_out, "")  # a title publishes its parts
    choices = Choices(
        next(iter(table.keys_under([given.title or ""])), ""),
        table.keys_under(given.text),
        table.keys_under(given_fields),
        table.keys_under(given.skip),
        given.decimal or "",
        given.dates or "",
        known,
        is_rerun=any(column.role not in columns.KEPT_OUT for column in known.values()),
        usual_mark=mark,
        shop=table.shop,
        renamed={key_of(column): new for column, new in given_fields.items() if new},
        has_label=bool(given.label),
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
        self._earlier_label = self.source.options.get("label")
        variants = table.products.merged if table.products else 0
        shown = [replace(decided[key]) for key in table.names]
        self.report = RecordsReport(
            name,
            [c for c in shown if c.role == columns.TITLE or not titles.columns_in(c.name)],
            len(table.public) + table.causes.total() + variants,
            variants,
            left_out=dict(table.causes.most_common()),
        )
        self.writer = RowWriter(decided, table.surveys)
        self._has_withheld = False

    def check_is_same_table(self) -> None:
        """Another sheet, or a file in another folder, may just have the same name."""
        earlier, given = self.source.options, self.given
        places = [(earlier.get(name), vars(given)[name]) for name in ("origin", "table", "sql")]
        if given.force or not earlier.get("origin") or all(old == new for old, new in places):
            return
        stored = tables.addresses_of(self.db, self.source.address)
        if not any(url in self.table.public or url in self.table.left_out for url in stored):
            raise UsageError(
                f"{self.name} is the name of another table, which has none of these rows",
                "give --name for a second table, or --force to replace the first",
            )

    def remember_columns(self) -> None:
        """A column that is newly kept out leaves the stored rows first, and so every generation."""
        known = tables.stored_columns(self.db).get(self.name, {})
        kept_out = (key for key, column in self.decided.items() if column.role in columns.KEPT_OUT)
        for key, column in self.decided.items() if self.given.is_refresh else ():
            if column.role == columns.WITHHELD and key not in known:
                cause = f"{self.name} has a new column, {column.name!r}, which is withheld"
                self.report.warnings.append(f"{cause}; `records --field` publishes it")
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
        change = rows.difference(self.given.overwrite, self.given.is_refresh)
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
        db.put_off_checkpoints()
        with db.large_cache(), self.pusher.changing():
            self._store(change, guard.spared)
            self._drop(rows, change, guard.spared)
            self._remember_run(rows, change, guard)
            if (self._earlier_label or None) != (self.given.label or None):
                labels.update(db)

    def publish(self) -> None:
        db, report = self.db, self.report
        self.table.close()  # publishing needs the memory and the disk
        if self.given.is_refresh and not self._has_withheld:  # its crawl publishes all at once
            sync_overlay(db)
        # A rollback is to find the rows of before this run, without any newly withheld column.
        elif not indexing.publish_pushed(db, self.progress, always=self._has_withheld):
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
