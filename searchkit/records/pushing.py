"""Publishes some rows by themselves, under the choices of the tables that they belong to."""

from collections.abc import Sequence
from dataclasses import replace

from searchkit.crawl.pushing import Pushed, Pusher, published
from searchkit.errors import UsageError
from searchkit.extract.rows import columns
from searchkit.extract.rows.addresses import OWN_URL, Pattern
from searchkit.extract.rows.cells import lacks_column
from searchkit.extract.rows.columns import Choices
from searchkit.extract.rows.files import FileOptions
from searchkit.extract.rows.record import RowWriter
from searchkit.extract.rows.table import Table
from searchkit.layout import IndexFolder
from searchkit.records.reading import Rows, batches_of, read_table, usual_mark
from searchkit.store import tables
from searchkit.store.database import CrawlDb
from searchkit.store.tables import Known, Memory


def push_rows(
    folder: IndexFolder, rows: Rows, url: str | None, field: Sequence[str], all_rows: bool
) -> list[Pushed]:
    memory = Memory.of(folder)
    patterns = [
        Pattern(OWN_URL),
        *{pattern.text: pattern for pattern in memory.patterns.values()}.values(),
    ]
    patterns = [Pattern(url, is_literal="{" not in url)] if url else patterns
    # Only its address tells whether a row's table takes those that are not public.
    shaping = memory.shaping(tables.PUSHED)
    with read_table(folder, rows, patterns, shaping, True, FileOptions()) as (table, file):
        if not table.public:
            raise UsageError("there is no record", "send a JSON object for each")
        for name in field:
            if not table.keys_under([name]):
                raise lacks_column(name, table.names.values())
        choices = Choices(is_push=True, usual_mark=usual_mark(file), shop=table.shop)
        choices.field = table.keys_under(field)
        with CrawlDb(folder, create=True) as db:
            return _push(db, table, choices, all_rows)


def _push(db: CrawlDb, table: Table, choices: Choices, all_rows: bool) -> list[Pushed]:
    pusher = Pusher(db)
    with pusher.changing():
        memory = Memory(db)
        names = {url: memory.table_of(db, url) for url in table.public}
        decided = {name: _decide(table, choices, memory, name) for name in set(names.values())}
        takes_all = {
            name for name, source in memory.sources.items() if source.options.get("all_rows")
        }
        hidden = {
            url: row
            for url, name in names.items()
            if not (all_rows or name in takes_all) and (row := table.as_left_out(url))
        }
        writers = {
            name: RowWriter(columns_of_table, table.surveys)
            for name, columns_of_table in decided.items()
        }
        public = [url for url in names if url not in hidden]
        batches = (
            batch
            for name, writer in writers.items()
            for batch in batches_of(table, (url for url in public if names[url] == name), writer)
        )
        for name, chosen in decided.items():
            tables.remember_columns(db, tables.PUSHED, _news(chosen, memory, name))
        if hidden:  # these stay their table's, which takes this for a later write
            tables.unpublish(db, [url for url in hidden if tables.was_stored(db, url)])
            tables.note_left_out(db, hidden.items())
        outcomes = dict(pusher.put(batches))
    results = {pushed.url: pushed for pushed in published(db, outcomes)}
    results |= {url: Pushed(url, "not_public", row.cause) for url, row in hidden.items()}
    for url in public:
        withheld, unread = writers[names[url]].columns_without_value(table.cells_at(url))
        results[url] = replace(results[url], withheld=withheld, unread=unread)
    return [results[url] for url in names]


def _decide(table: Table, choices: Choices, memory: Memory, name: str) -> Known:
    """A push may publish a column that only the rules withhold, and none that a table does."""
    known, pushed = memory.for_pushed(name), memory.columns.get(tables.PUSHED, {})
    for key in choices.field:
        earlier = columns.keeping_out(table.names[key], known)
        if earlier and earlier not in pushed.values():
            cure = f"run `records` with --field {table.names[key]!r}; nothing was changed"
            raise UsageError(f"a table keeps the column {table.names[key]!r} out", cure)
    has_label = name in memory.sources and bool(memory.sources[name].options.get("label"))
    return columns.decide(table.surveys, replace(choices, known=known, has_label=has_label))


def _news(decided: Known, memory: Memory, name: str) -> Known:
    """Return the columns to remember: those that are new or newly chosen, and have a value.

    A row of no table also keeps those that it has from the tables: see `Memory.for_pushed`.
    """
    known, pushed = memory.for_pushed(name), memory.columns.get(tables.PUSHED, {})

    def is_new(key: str, column: columns.Column) -> bool:
        if key not in known or known[key].role == columns.UNUSED:
            return column.role != columns.SKIPPED
        if column.is_chosen and not known[key].is_chosen:
            return True
        return not name and key not in pushed and column.role not in columns.KEPT_OUT

    valued = {key: column for key, column in decided.items() if column.role != columns.UNUSED}
    return {key: column for key, column in valued.items() if is_new(key, column)}
