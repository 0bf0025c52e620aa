"""Writes a piece for each field, with the pages that have each value, for filters and facets."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from searchkit.index.documents import StoredDocument
from searchkit.search import translations
from searchkit.static.output import Output, as_json
from searchkit.static.selection import Selection
from searchkit.text import fields
from searchkit.text.file_types import short_name
from searchkit.text.languages import language_code

MOST_FIELDS = 200


def write(selection: Selection, output: Output) -> dict[str, dict[str, Any]]:
    """Return each field's piece, and whether it is a number. The commonest come first."""
    pages: dict[str, dict[str | float, list[int]]] = defaultdict(lambda: defaultdict(list))
    having, numeric = Counter[str](), Counter[str]()
    for number, document in enumerate(selection.headers):
        own = document.field_values()
        own.pop(fields.IMAGE, None)
        having.update(list(own))
        numeric.update(name for name, values in own.items() if not isinstance(values[0], str))
        for name, values in (*own.items(), *_built_in(selection, document).items()):
            for value in values:
                pages[name][value].append(number)
    names = sorted(having, key=lambda name: (-having[name], name))[:MOST_FIELDS]
    return {
        name: {
            "piece": output.piece(as_json(_rows(pages[name]))),
            "isNumber": 2 * numeric[name] > having[name],
            "isFacet": name in having
            and name != fields.CURRENCY
            and not fields.is_identifier(name),
        }
        for name in (*names, "lang", "filetype", "date")
    }


def _built_in(selection: Selection, document: StoredDocument) -> dict[str, Iterable[str | float]]:
    languages = {*document.language.split("+"), language_code(document.filed_under)}
    return {
        "lang": sorted(languages - {""}),
        "filetype": [short_name(document.type)],
        "date": filter(None, [selection.date_of(document)]),
    }


def _rows(pages: dict[str | float, list[int]]) -> list[list[Any]]:
    """A row is a value and its pages, each less the one before it."""
    return [
        [value, *(page - before for before, page in zip((0, *own), own, strict=False))]
        for value, own in pages.items()
    ]


def write_families(selection: Selection, output: Output) -> str | None:
    """Write the pages that translate each other, the original first, with their languages."""
    commonest, families = translations.commonest_language(selection.index), defaultdict(list)
    for document in sorted(
        (document for document in selection.headers if document.translation_key),
        key=lambda document: translations.derivedness(document, commonest),
    ):
        member = selection.numbers[document.id], translations.language_of(document)
        families[document.translation_key].append(member)
    found = [family for family in families.values() if len(family) > 1]
    return output.piece(as_json(found)) if found else None
