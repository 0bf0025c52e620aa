"""Writes a piece for each field, with the pages that have each value, for filters and facets."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import sub
from typing import Any

from searchkit.config.categories import read_categories
from searchkit.index.conditions import AllOf
from searchkit.index.documents import StoredDocument
from searchkit.search.matching import passing
from searchkit.search.query.tree import Filter
from searchkit.static.output import Output, as_json
from searchkit.static.selection import Selection
from searchkit.text import fields
from searchkit.text.file_types import short_name

MOST_FIELDS = 200


def write(selection: Selection, output: Output) -> dict[str, dict[str, Any]]:
    """Return each field's piece, and whether it is a number. The commonest come first."""
    pages: dict[str, dict[str | float, list[int]]] = defaultdict(lambda: defaultdict(list))
    having, numeric = Counter[str](), Counter[str]()
    for number, document in enumerate(selection.headers):
        stated = document.field_values()
        stated.pop(fields.IMAGE, None)
        having.update(list(stated))
        numeric.update(name for name, values in stated.items() if not isinstance(values[0], str))
        for name, values in (*stated.items(), *_built_in(selection, document).items()):
            for value in values:
                pages[name][value].append(number)
    pages["cat"] = _categories(selection)
    names = sorted(having, key=lambda name: (-having[name], name))[:MOST_FIELDS]
    return {
        name: {
            "piece": output.piece(as_json(_rows(pages[name]))),
            "isNumber": 2 * numeric[name] > having[name],
            "isFacet": name in having
            and name != fields.CURRENCY
            and not fields.is_identifier(name),
        }
        for name in (*names, "lang", "filetype", "cat", "date")
    }


def _built_in(selection: Selection, document: StoredDocument) -> dict[str, Iterable[str | float]]:
    return {
        "lang": document.listed_languages,
        "filetype": [short_name(document.type)],
        "date": filter(None, [selection.date_of(document)]),
    }


def _categories(selection: Selection) -> dict[str | float, list[int]]:
    """Return the pages by each name that `cat:` takes: a category's or a docset's."""
    index, categories = selection.index, read_categories(selection.index.folder)
    names = [name for category in categories for name in (category.path, category.name)]
    found: dict[str | float, list[int]] = {}
    for name in (*names, *index.counts(selection.matches, "docset")):
        within = AllOf([selection.matches, passing(index, Filter("cat", name))])
        if pages := [selection.numbers[document] for document in index.select(within)]:
            found[name] = pages
    return found


def _rows(pages: dict[str | float, list[int]]) -> list[list[Any]]:
    return [[value, *gaps_between(numbers)] for value, numbers in pages.items()]


def gaps_between(pages: list[int]) -> list[int]:
    """Return each number less the one before it."""
    return list(map(sub, pages, [0, *pages]))
