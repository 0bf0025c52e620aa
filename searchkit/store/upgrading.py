"""Finishes an upgrade: it reads again the pages that storage/migrations.py has marked for that.

Format 1 kept no headers, and formats 1 and 2 no protections. Format 3 stored a row's values by what
they had become, and a table's columns with its source.
"""

import json
import zlib
from collections.abc import Callable
from typing import Any

from searchkit.config.access import read_access
from searchkit.config.spider import read_spider_config
from searchkit.extract import record as places
from searchkit.extract.document import Document
from searchkit.extract.format import Original
from searchkit.extract.record import Entry
from searchkit.extract.rows import columns, privacy, record, shops
from searchkit.extract.rows.cells import READERS, Cells, key_of
from searchkit.extract.rows.columns import WITHHELD, Column
from searchkit.extract.rows.privacy import is_like_readers
from searchkit.extract.rows.survey import Survey
from searchkit.extract.rows.table import HiddenRow, why_not_public
from searchkit.index import backends, pause
from searchkit.layout import IndexFolder
from searchkit.logs import counted
from searchkit.readers import protection_in
from searchkit.storage import locks, packing
from searchkit.storage.overlays import PROTECTED
from searchkit.store import (
    changes,
    closing,
    indexing,
    protections,
    removals,
    sources,
    tables,
    withholding,
)
from searchkit.store.database import CrawlDb
from searchkit.store.overlay import sync_overlay
from searchkit.store.pages import Pages, Write
from searchkit.store.protecting import Protector
from searchkit.store.tables import Known, Memory
from searchkit.text import fields

# Each address that has been read, with its folder's source if it is a file.
_READ_PAGES = """
    SELECT id, url, iif(etag LIKE 'file %', (
        SELECT k.source FROM claims k JOIN sources s ON s.id = k.source
        WHERE k.page = p.id AND s.kind = 'folder'
    ), NULL) FROM pages p WHERE target IS NOT NULL OR id IN (SELECT page FROM contents)
"""
_VERSION = """
    SELECT p.url, type, reader, original, document,
        (SELECT url FROM pages WHERE id = c.canonical) AS canonical
    FROM contents c JOIN pages p ON p.id = c.page JOIN bodies b ON b.content = c.id WHERE c.id = ?
"""
# The `reader` of a page in format 1 that was read whole, and with no converter.
_READ_WHOLE = zlib.crc32(b"(1, None, False)")


def upgrade(folder: IndexFolder, tell: Callable[[str], None]) -> None:
    """Convert the stored pages, and build the search index anew."""
    with CrawlDb(folder) as db:
        was_unprotected, has_rows = db.setting("unprotected"), db.setting("old_rows")
        with locks.publish_lock(folder):
            convert(db)
            withholding.enforce(db)
        with backends.open_store(folder) as store:
            is_outdated = store.fault() == "outdated"
        if is_outdated:
            tell("An earlier release made the search index. It is being built anew from crawl.db.")
            indexing.rebuild_alone(db)
            if pause.is_paused(folder):
                pause.resume(folder)
                tell("That publishes the newest pages, and ends the pause after the rollback.")
        with db.writing():
            db.set("outdated", "")
            if is_outdated:  # every kept generation has these, and no older backup can lack them
                db.execute("DELETE FROM changes WHERE kind = ? AND todo IS NULL", [PROTECTED])
        sync_overlay(db)
        if has_rows:
            _publish_rows(db, tell)
        for closed in closing.closed_by_default(db) if was_unprotected else ():
            tell(f"The upgrade closed some pages. {closed}")


def _publish_rows(db: CrawlDb, tell: Callable[[str], None]) -> None:
    indexing.purge(db)
    if not indexing.publish_pushed(db):
        tell("After the rollback, searches show the upgraded rows only once you run `index`.")
    every = [
        column for of_table in tables.stored_columns(db).values() for column in of_table.values()
    ]
    for name in sorted(filter(is_like_readers, {column.name for column in every})):
        tell(f"The column {name!r} closes no row. If it is meant to, rename it to `readers`.")
    if withheld := sorted({column.name for column in every if column.role == WITHHELD}):
        names = ", ".join(withheld)
        tell(f"The upgrade withholds these columns: {names}. `records --field` publishes one.")
    if hidden := sum(1 for _ in tables.with_outcome(db, "not_public")):
        left_out = f"{counted(hidden, 'row')} that are not public"
        tell(f"The upgrade left out {left_out}. `records --all-rows` takes them.")


def convert(db: CrawlDb) -> None:
    """Do what the migrations have left to do. The caller must hold the publish lock."""
    if db.setting("headerless"):
        _add_headers(db)
    if db.setting("unprotected"):
        _protect_pages(db)
    if db.setting("old_rows"):
        _convert_rows(db)


def _add_headers(db: CrawlDb) -> None:
    """A document shows all that its headers said, but for the charset.

    A text whose charset cannot be told gets none, so it is not read again until it is fetched.
    """
    roots = sources.file_roots(db)
    query = "SELECT content FROM bodies WHERE headers IS NULL AND original IS NOT NULL"
    with db.writing():
        for (content,) in db.execute(query).fetchall():
            row = db.execute(_VERSION, [content]).fetchone()
            original = Original(row["url"], packing.unpack(row["original"]), row["type"])
            if row["type"].startswith("text/") or row["type"].endswith("+xml"):
                is_utf_8 = original.body.decode(errors="ignore").encode() == original.body
                if row["reader"] != _READ_WHOLE or not is_utf_8:
                    continue
                original.content_type += "; charset=utf-8"
            document = Document.unpack(row["document"])
            original.robots, original.language = document.robots, document.language
            original.modified, original.canonical = document.modified, row["canonical"]
            original.root = max(filter(original.url.startswith, roots), key=len, default="")
            statement = "UPDATE bodies SET headers = ? WHERE content = ?"
            db.execute(statement, [original.packed_headers(), content])
        db.set("headerless", "")


def _convert_rows(db: CrawlDb) -> None:
    removals.erase_removed(db)
    with db.writing():
        conversion = _Conversion(db)
        converted = withholding.rewrite_rows(db, conversion.convert)
        if converted and conversion.has_skipped:  # which an earlier generation may still hold
            withholding.hide_published(db, converted)
        tables.unpublish(db, conversion.hidden)
        tables.drop(db, conversion.hidden, "not_public")
        tables.note_left_out(db, conversion.hidden.items())
        conversion.remember_columns()
        withholding.make_due(db)
        db.set("old_rows", "")


def _judged(column: Column, shop: shops.Shop | None) -> Column:
    """Return a column as it would be decided today, as far as its name tells."""
    if column.role in (columns.TITLE, columns.ADDRESS, READERS, columns.SKIPPED):
        return column
    if why := columns.withheld_by_name(column.name, shop):
        return Column(column.name, columns.WITHHELD, note=why)
    survey, name = Survey(column.name), fields.name_for(column.name)
    if column.role == columns.NUMBER and (survey.is_code() or survey.is_time):
        return Column(column.name, columns.UNUSED)  # so that the next write decides anew
    is_renamed = column.field.startswith("field_") and not name.isascii() and fields.is_name(name)
    return Column(column.name, column.role, name if is_renamed else column.field, column.way)


class _Conversion:
    def __init__(self, db: CrawlDb) -> None:
        self.db, self.memory = db, Memory(db)
        self.hidden: dict[str, HiddenRow] = {}  # the rows that are not public
        self.has_skipped = False
        self.before: dict[str, Known] = {}  # by table
        self.after: dict[str, Known] = {tables.PUSHED: {}}
        self.shops: dict[str, shops.Shop | None] = {}
        for name, source in self.memory.sources.items():
            self._take_columns(name, source)
        self.before[tables.PUSHED] = {
            k: c for of_table in self.before.values() for k, c in of_table.items()
        }

    def _take_columns(self, name: str, source: sources.SourceRecord) -> None:
        before = {
            key_of(stored_column["name"]): Column(**stored_column)
            for stored_column in source.options.pop("columns", ())
        }
        shop = self.shops[name] = shops.shop_of(column.name for column in before.values())
        skipped = {
            key_of(column_name): Column(column_name, columns.SKIPPED)
            for column_name in source.options.pop("skip", ())
        }
        for column in before.values():
            if column.role == columns.SKIPPED:  # which an empty one was too
                column.role = columns.UNUSED
        self.before[name] = before
        self.after[name] = dict(skipped)
        for key, column in before.items():
            is_skipped = columns.keeping_out(column.name, skipped)
            judged = Column(column.name, columns.SKIPPED) if is_skipped else _judged(column, shop)
            self.after[name][key] = judged
        self.has_skipped = self.has_skipped or bool(skipped)
        source.options["naming_readers"] = int(READERS in before)
        sources.remember(self.db, source)

    def remember_columns(self) -> None:
        """The choices of the index that a backup replaces are there already, and go first."""
        for name, converted in self.after.items():
            tables.remember_columns(self.db, name, converted | self.memory.columns.get(name, {}))

    def convert(self, row: Original) -> bool:
        old, table = json.loads(row.body), self.memory.table_of(self.db, row.url)
        entries = [*self._fields(old, table), *self._texts(old[columns.TEXT], table)]
        for role, place in record.PLACES.items():
            if role != columns.TEXT and old.get(role):
                entries.append((self._names(table, role)[0], place, old[role]))
        if currency := old.get(fields.CURRENCY):
            entries.append((fields.PRICE, places.PRICE_CURRENCY, [currency]))
        for entry in entries:
            self._withhold_secrets(entry, table)
        cells: Cells = {key_of(name): [*values] for name, _, values in entries}
        names = {key_of(name): name for name, _, _ in entries}
        if cause := why_not_public(cells, names, self.shops.get(table)):
            self.hidden[row.url] = HiddenRow(cause, [])
        row.body, row.modified = record.dumps(entries), None
        row.row_readers = " ".join(
            name for name in old.get(READERS, ()) if name not in ("NULL", "\\N")
        )
        return True

    def _withhold_secrets(self, entry: Entry, table: str) -> None:
        name, place, values = entry
        texts = (value for value in values if isinstance(value, str))
        what = next(filter(None, map(privacy.secret_in, texts)), "")
        if what and place != places.IMAGE and "\t" not in name:
            column = Column(name, columns.WITHHELD, note=f"its values suggest {what}")
            self.after[table][key_of(name)] = column

    def _names(self, table: str, role: str) -> list[str]:
        return [column.name for column in self.before[table].values() if column.role == role] or [
            role
        ]

    def _fields(self, old: dict[str, Any], table: str) -> list[Entry]:
        """A pushed row may have fields that no table knows."""
        by_field = {column.field: key for key, column in self.before[table].items()}
        entries = []
        for name, values in old["fields"].items():
            key = by_field.get(name, name)
            column = self.after[table].get(key) or self.after[tables.PUSHED].get(key)
            if not column:
                role = columns.NUMBER if values and isinstance(values[0], float) else columns.FIELD
                column = self.before[table].get(key) or Column(name, role, name)
                column = self.after[tables.PUSHED][key] = _judged(column, None)
            entries.append((column.name, column.field or name, values))
        return [entry for entry in entries if entry[2]]

    def _texts(self, texts: list[str], table: str) -> list[Entry]:
        """Where a row lacks some of its texts, the others may be from any of their columns."""
        names = self._names(table, columns.TEXT)
        origins = names if len(names) == len(texts) else ["\t".join(names)] * len(texts)
        return [(name, places.TEXT, [text]) for name, text in zip(origins, texts, strict=True)]


def _protect_pages(db: CrawlDb) -> None:
    """Give a protection to the pages of a format that recorded none.

    Today's credentials and modes are the best that is known of how they were read.
    """
    protector, pages = Protector(db, read_spider_config(db.folder)), Pages(db)
    with db.writing():
        is_restored = changes.last_published_page(db) == changes.ANY_PAGE
        for page, url, source in db.execute(_READ_PAGES).fetchall():
            carried = protections.of_page(db, url)
            pages.put([Write(pages.get(page), None, protector.protection_of(url, source))])
            if carried:
                protections.change(db, page, protections.of_page(db, url), protection_in(carried))
        protections.note_redirects(db)
        db.execute(  # the versions that a guard has kept
            "UPDATE contents SET protection = json_remove(p.protection, '$.readers', '$.redirects')"
            " FROM pages p WHERE p.id = page AND p.content IS NOT contents.id"
            " AND p.protection != ''"
        )
        # With no rule that a path might fit, searches need only hear of the pages that closed.
        if not (is_restored or read_access(db.folder).rules):
            statement = "DELETE FROM changes WHERE kind = ? AND NOT instr(detail, ':true')"
            db.execute(statement, [PROTECTED])
        db.set("unprotected", "")
