"""Makes one row of the rows that are variants of one product."""

import marshal
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter

from searchkit.extract.html.metadata import readers_in
from searchkit.extract.rows.cells import READERS, Cells, Value, as_text, bad_row, key_of, readers_of
from searchkit.extract.rows.shops import STOCK, Shop, text_in
from searchkit.text import fields

Row = tuple[str, Cells]  # with where it stands
_TRAILING = " -–—,;:/|("


class Products:
    """Groups rows by a column, or as their shop does."""

    def __init__(
        self,
        shop: Shop | None,
        group: str,
        skipped: Collection[str],
        why_hidden: Callable[[Cells], str],
        key_for: Callable[[str], str],
    ) -> None:
        """`group` and `skipped` are keys. `key_for` takes the name of a column that is added."""
        self.shop, self.skipped = shop, skipped
        self.keys = shop.product if shop and not group else (group,)
        self._why_hidden, self._key_for = why_hidden, key_for
        self.merged = 0  # how many rows have gone into another
        self.causes: Counter[str] = Counter()  # why single variants are left out

    def of(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield a row for each product. Of one that is not public, it is the row that says so."""
        for variants in self._grouped(rows):
            shown = self._public(variants) or variants[:1]
            _check_readers(shown)
            cells = [cells for _, cells in shown]
            self.merged += len(cells) - 1
            yield shown[0][0], _merged(self._worked_out(self.shop, cells) if self.shop else cells)

    def _grouped(self, rows: Iterable[Row]) -> Iterator[list[Row]]:
        """A product's rows may stand anywhere, so they are sorted on the disk.

        Where variants name a `parent`, they do so by its `sku` or by `id:` and its id.
        """
        has_parents = self.keys == ("parent",)

        def stored(place: str, cells: Cells) -> tuple[object, ...]:
            product, packed = text_in(cells, *self.keys), marshal.dumps((place, cells), 2)
            if product or not has_parents:
                return product.encode(errors="replace") or None, None, None, True, packed
            names = (f"id:{text_in(cells, 'id')}", text_in(cells, "sku"))
            return None, *(name.encode(errors="replace") for name in names), False, packed

        with closing(sqlite3.connect("")) as db:
            db.execute("CREATE TABLE rows (product, id, sku, is_variant, packed)")
            db.executemany(
                "INSERT INTO rows VALUES (?, ?, ?, ?, ?)", (stored(*row) for row in rows)
            )
            db.execute("CREATE TABLE names (name PRIMARY KEY, first)")
            for column in ("id", "sku", "product"):
                db.execute(f"INSERT OR IGNORE INTO names SELECT {column}, rowid FROM rows")
            found = db.execute(
                "SELECT coalesce(first, rows.rowid) AS first, packed FROM rows "
                "LEFT JOIN names ON name = product ORDER BY 1, is_variant, rows.rowid"
            )
            for _, variants in groupby(found, itemgetter(0)):
                yield [marshal.loads(packed) for _, packed in variants]

    def _public(self, variants: list[Row]) -> list[Row]:
        """A row that says nothing is as public as the first. In a shop that one speaks for all."""
        first = variants[0][1]
        causes = [self._why_hidden(first | cells) for _, cells in variants]
        if all(causes) or (self.shop and causes[0]):
            self.merged += len(variants) - 1
            return []
        self.causes.update(filter(None, causes))
        return [row for row, cause in zip(variants, causes, strict=True) if not cause]

    def _worked_out(self, shop: Shop, variants: list[Cells]) -> Iterator[Cells]:
        inputs = [
            {key: cell for key, cell in cells.items() if key not in self.skipped}
            for cells in variants
        ]
        for cells, given in zip(variants, inputs, strict=True):
            for name, cell in shop.work_out(given, inputs[0]).items():
                cells[self._key_for(name) if cell else key_of(name)] = cell
            yield {key: cell for key, cell in cells.items() if cell or key == READERS}


def _check_readers(variants: list[Row]) -> None:
    named = {tuple(readers_in(readers_of(cells) or "")): place for place, cells in variants}
    named.pop((), None)
    if len(named) > 1:
        places = " and ".join(list(named.values())[:2])
        raise bad_row(
            places, "these variants of one product have other `readers`", "make them alike"
        )


def _merged(variants: Iterable[Cells]) -> Cells:
    """A product has each of its variants' values once, and is in stock if any of them is."""
    values: dict[str, dict[Value, None]] = {}
    for cells in variants:
        for key, cell in cells.items():
            values.setdefault(key, {}).update(dict.fromkeys(cell))
    product = {key: list(distinct) for key, distinct in values.items()}
    for key in filter(product.get, (fields.IN_STOCK, key_of(STOCK))):
        product[key] = [min(product[key], key=lambda one: fields.says_sold_out(as_text(one)))]
    return product


def shared_title(titles: list[str]) -> tuple[str, list[str]]:
    """Return `Linen shirt` for `Linen shirt, red` and `Linen shirt, teal`, and the other words."""
    words = [[word.strip(_TRAILING + ")") for word in title.split()] for title in titles]
    shared = set(words[0]).intersection(*words[1:])
    kept = [
        whole for whole, word in zip(titles[0].split(), words[0], strict=True) if word in shared
    ]
    title = " ".join(kept).strip(_TRAILING)
    if 3 * len(title.split()) < len(words[0]):
        title, shared = titles[0], set(words[0])
    return title, list(dict.fromkeys(word for own in words for word in own if word not in shared))
