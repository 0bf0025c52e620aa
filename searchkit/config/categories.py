"""Reads dir.cnf, which arranges the docsets of sets.cnf in a tree of categories."""

from __future__ import annotations

from searchkit.config import until_changed
from searchkit.config.grammar import Key, Statement, read_config
from searchkit.layout import IndexFolder
from searchkit.text.analysis import fold

_INSIDE = {"Docset": Key("1024", 1, 100)}
_INSIDE["Category"] = Key('"Research" { Docset 1024 }', block=_INSIDE)
KEYS = {"Category": _INSIDE["Category"]}


class Category:
    """A node of the category tree.

    `path` is the names from the root, joined by `/`. `docsets` includes those of its descendants.
    """

    def __init__(self, name: str, path: str, depth: int) -> None:
        self.name = name
        self.path = path
        self.depth = depth
        self.docsets: set[int] = set()


@until_changed
def read_categories(folder: IndexFolder) -> list[Category]:
    """Return all categories, each followed by its descendants."""
    statements = read_config(folder.file("dir.cnf"), KEYS)
    return [category for root in statements for category in _tree(root, "", 0)]


def _tree(statement: Statement, prefix: str, depth: int) -> list[Category]:
    category = Category(statement.values[0], prefix + statement.values[0], depth)
    found = [category]
    for inner in statement.block:
        if inner.key == "Docset":
            category.docsets.update(inner.whole(at=at) for at in range(len(inner.values)))
        else:
            below = _tree(inner, category.path + "/", depth + 1)
            category.docsets |= below[0].docsets
            found += below
    return found


def docsets_named(categories: list[Category], name: str) -> set[int]:
    """Return the docsets that `name` means: a category's path or name, or a docset's number."""
    wanted = fold(name).strip("/")
    named = [
        category for category in categories if wanted in (fold(category.path), fold(category.name))
    ]
    if not named and wanted.isascii() and wanted.isdigit() and len(wanted) < 16:
        return {int(wanted)}
    return {docset for category in named for docset in category.docsets}
