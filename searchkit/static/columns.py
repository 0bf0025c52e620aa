"""Writes what filters and facets need: the pages' fields, addresses, links and translations."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import sub
from typing import Any

from searchkit.config.categories import read_categories
from searchkit.index import schema
from searchkit.index.conditions import AllOf, Keyword
from searchkit.index.documents import StoredDocument
from searchkit.search import translations
from searchkit.search.matching import passing
from searchkit.search.query.tree import Filter
from searchkit.static.output import Output, as_json
from searchkit.static.selection import Selection
from searchkit.text import fields
from searchkit.text.file_types import short_name
from searchkit.text.languages import ALIASES, NEAR, SAME, distance

MOST_FIELDS = 200

PAGES_A_PIECE = 500
MOST_RELATED, LIKENESS_UNIT = 10, 100

Alike = list[tuple[int, float]]  # pages, each with its likeness


def write_fields(selection: Selection, output: Output) -> dict[str, dict[str, Any]]:
    """Return each field's piece, and whether it is a number or a date. The commonest come first."""
    pages: dict[str, dict[str | float, list[int]]] = defaultdict(lambda: defaultdict(list))
    having, numeric, dated = Counter[str](), Counter[str](), Counter[str]()
    for number, document in enumerate(selection.headers):
        stated = document.field_values()
        stated.pop(fields.IMAGE, None)
        having.update(list(stated))
        numeric.update(name for name, values in stated.items() if not isinstance(values[0], str))
        dated.update(n for n, values in stated.items() if fields.seconds_in(str(values[0])))
        for name, values in (*stated.items(), *_built_in(selection, document).items()):
            for value in dict.fromkeys(path for whole in values for path in _paths_to(whole)):
                pages[name][value].append(number)
    pages["cat"] = _categories(selection)
    titles = [fields.sort_key(document.title) for document in selection.headers]
    places = {title: place for place, title in enumerate(sorted(set(titles)))}
    for number, title in enumerate(titles):
        pages["title"][places[title]].append(number)
    names = sorted(having, key=lambda name: (-having[name], name))[:MOST_FIELDS]
    return {
        name: {
            "piece": output.piece(as_json(_rows(pages[name]))),
            "isNumber": 2 * numeric[name] > having[name],
            "isDate": 2 * dated[name] > having[name],
        }
        for name in (*names, "lang", "filetype", "cat", "date", "title")
    }


def _paths_to(value: str | float) -> Sequence[str | float]:
    return fields.paths_to(value) if isinstance(value, str) else [value]


def write_dates(selection: Selection, output: Output) -> str | None:
    """Return the piece with the dates of articles and the ends of events, if there are any."""
    dates = {
        name: {
            number: time
            for number, document in enumerate(selection.headers)
            if (time := getattr(document, name)) is not None
        }
        for name in (schema.PUBLISHED, schema.ENDS)
    }
    return output.piece(as_json(dates)) if any(dates.values()) else None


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


def gaps_between(pages: Sequence[int]) -> list[int]:
    """Return each number less the one before it."""
    return list(map(sub, pages, [0, *pages]))


def write_addresses(selection: Selection, output: Output, alike: Iterator[Alike]) -> str:
    """Return the piece for `site:` and `url:`, which names those for `link:` and `related:`.

    `alike` gives, for each page in turn, the pages that are most like it.
    """
    pieces, related, numbers = [], [], selection.numbers
    for start in range(0, len(selection.headers), PAGES_A_PIECE):
        lists = []
        for document in selection.headers[start : start + PAGES_A_PIECE]:
            linking = selection.index.select(Keyword("link", [document.url, *document.aliases()]))
            others = (page for page in linking if page in numbers and page != document.id)
            lists.append(gaps_between([numbers[page] for page in others]))
        pieces.append(output.piece(as_json(lists)))
        rows = [_related(selection, page, next(alike)) for page in range(start, start + len(lists))]
        related.append(output.piece(as_json(rows)))
    urls = [selection.address(document.address) for document in selection.headers]
    facts = {"urls": urls, "links": pieces, "related": related, "step": PAGES_A_PIECE}
    return output.piece(as_json(facts))


def _related(selection: Selection, page: int, alike: Alike) -> list[int]:
    """Return pairs of a page and its likeness. The page's own translations are left out."""
    headers, key = selection.headers, selection.headers[page].translation_key
    others = [
        (other, likeness)
        for other, likeness in alike
        if other != page and not (key and headers[other].translation_key == key)
    ]
    return [
        number
        for other, likeness in others[:MOST_RELATED]
        for number in (other, round(likeness * LIKENESS_UNIT))
    ]


def write_families(selection: Selection, output: Output) -> str | None:
    """Return the piece with each page's translations and versions, the original first."""
    commonest, families = translations.commonest_language(selection.index), defaultdict(list)
    for document in sorted(
        (document for document in selection.headers if document.translation_key),
        key=lambda document: translations.derivedness(document, commonest),
    ):
        member = (
            selection.numbers[document.id],
            translations.language_of(document),
            document.edition,
        )
        families[document.translation_key].append(member)
    if not (found := [family for family in families.values() if len(family) > 1]):
        return None
    offered = sorted({tag for family in found for _, tag, _ in family if tag})
    facts = {"families": found, "distances": _distances(offered), "same": SAME}
    return output.piece(as_json(facts))


def _distances(offered: list[str]) -> dict[str, dict[str, int]]:
    """Return the languages that suit each reader's tag, where they differ from its start's."""
    table: dict[str, dict[str, int]] = {}
    starts = (start for tag in (*offered, *_known_tags()) for start in _starts_of(tag))
    for tag in sorted(set(starts)):
        *shorter, _ = _starts_of(tag)
        inherited = next((table[start] for start in reversed(shorter) if start in table), {})
        if inherited or not shorter:
            near = {other: far for other in offered if (far := distance(tag, other)) <= NEAR}
            if near != inherited:
                table[tag] = near
    return table


def _known_tags() -> Iterator[str]:
    """Yield CLDR's locales. A browser leaves out the script, as in `zh-TW`."""
    from babel.localedata import locale_identifiers

    yield from ALIASES
    for identifier in locale_identifiers():
        parts = identifier.lower().split("_")
        yield "-".join(parts)
        yield "-".join(part for part in parts if len(part) != 4)


def _starts_of(tag: str) -> list[str]:
    parts = tag.split("-")
    return ["-".join(parts[: at + 1]) for at in range(len(parts))]
