"""Learns what the values of a column are like, and decides from that what each column becomes."""

import dataclasses
import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from searchkit.errors import UsageError
from searchkit.extract.record import is_markup
from searchkit.records import values
from searchkit.text import fields
from searchkit.text.analysis import lower

Cells = dict[str, list[str | float]]  # a row's values, by its columns' keys

MOST_COLUMNS, DEEPEST = 1_000, 8
LONG_TEXT = 80  # characters, on average
# What a column may become. The first few are those of a page, and only one column gets each.
TITLE, READERS, LANGUAGE, DATE, IMAGE = "title", "readers", "language", "date", "image"
ADDRESS, TEXT, NUMBER, DATES, FIELD, SKIPPED = (
    "address",
    "text",
    "number",
    "dates",
    "field",
    "skipped",
)
_NAMED = {
    LANGUAGE: "lang",
    DATE: "date modified updated updated_at lastmod",
    IMAGE: "image image_url image_link images thumbnail picture photo",
}
_IMAGES = _NAMED[IMAGE].split()
_FIRST = "price brand category sku tag tags author".split()  # to get a field, of too many
_TEXTS = "text body content description summary body_html".split()
_LISTS = "tag tags keywords categories".split()


@lru_cache(4 * MOST_COLUMNS)
def key_of(name: str) -> str:
    """Return what a column is known by, however its name is spelled."""
    return re.sub(r"[\s._]+", "_", lower(name).strip())


@lru_cache(4 * MOST_COLUMNS)
def plain_name(name: str) -> str:
    """Return `readers` for `Readers:` too."""
    return fields.name_for(name)


def cells_of(row: Mapping[str, Any], names: dict[str, str]) -> Cells:
    """Return a row flat: `{"size": {"cm": 3}}` has the column `size.cm`. Note new `names`."""
    cells: Cells = {}
    for name, value in _leaves(row, "", DEEPEST):
        key = key_of(name)
        names.setdefault(key, name)
        if value != "":
            cells.setdefault(key, []).append(value)
    return cells


def _leaves(node: object, name: str, depth: int) -> Iterator[tuple[str, str | float]]:
    if isinstance(node, str):
        text = node.strip()
        if text[:1] == "[" and depth and (listed := _list_in(text)) is not None:
            yield from _leaves(listed, name, depth - 1)
        elif plain_name(name) in _LISTS:
            yield from ((name, part.strip()) for part in re.split("[,;|]", text))
        elif plain_name(name) in _IMAGES:
            yield from ((name, part) for part in re.split(r"[,;|\s]+(?=https?://)", text))
        else:
            yield name, text
    elif type(node) is int:
        yield name, str(node)
    elif isinstance(node, Mapping | list | tuple | set):
        if not depth or (isinstance(node, Mapping) and plain_name(name) == READERS):
            raise ValueError(f"the column {name!r} is nested too deeply")
        if isinstance(node, Mapping):
            for key, value in node.items():
                yield from _leaves(value, f"{name}.{key}" if name else str(key), depth - 1)
        else:
            for value in sorted(node) if isinstance(node, set) else node:
                yield from _leaves(
                    _quoted(value) if plain_name(name) == READERS else value, name, depth - 1
                )
    elif isinstance(node, bool) or node is None:
        yield name, "" if node is None else str(node).lower()
    elif isinstance(node, float):
        yield name, node if math.isfinite(node) else ""
    else:
        yield name, str(node)


def _quoted(reader: object) -> object:
    """In a list, a name with a space is one name."""
    return f'"{reader}"' if isinstance(reader, str) and " " in reader.strip() else reader


def _list_in(text: str) -> list[object] | None:
    with suppress(ValueError, RecursionError):
        return list(json.loads(text))
    return None


def as_text(value: str | float) -> str:
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


class Ways:
    """The ways in which every value of a column can be read, and the first on which they differ."""

    def __init__(self, *ways: str) -> None:
        self.left = set(ways)
        self.doubt = ""
        self.stray = ""  # the value that could not be read, after some that could
        self.has_values = False

    def note(self, readings: Mapping[str, object], text: str, place: str) -> None:
        if readings or not values.is_blank(text):
            if not readings and self.fit():
                self.stray = f"{place} has {text[:40]!r}"
            self.left.intersection_update(readings)
            self.has_values = True
            if not self.doubt and len(set(readings.values())) > 1:
                self.doubt = f"{place}: {text!r}"

    def fit(self) -> bool:
        return self.has_values and bool(self.left)


class Survey:
    """What the values of one column are like."""

    def __init__(self, key: str) -> None:
        self.key = key
        self.count = self.letters = self.longest = 0
        self.has_markup, self.has_only_addresses = False, True
        self.numbers = Ways(values.POINT, values.COMMA)
        self.dates = Ways(values.DAY_FIRST, values.MONTH_FIRST)

    def note(self, value: str | float, place: str) -> None:
        self.count += 1
        if not isinstance(value, str):
            self.numbers.has_values, self.dates.left, self.has_only_addresses = True, set(), False
            return
        self.letters, self.longest = self.letters + len(value), max(self.longest, len(value))
        self.has_markup = self.has_markup or ("<" in value and is_markup(value))
        self.has_only_addresses = self.has_only_addresses and value.startswith("http")
        # A price may be "on request".
        if self.numbers.left and (
            plain_name(self.key) != fields.PRICE or any(map(str.isdigit, value))
        ):
            self.numbers.note(values.numbers_in(value), value, place)
        if self.dates.left:
            self.dates.note(values.dates_in(value), value, place)

    def is_too_long(self) -> bool:
        return self.longest > fields.LONGEST_VALUE

    def is_text(self) -> bool:
        is_long = self.letters > LONG_TEXT * self.count and not self.has_only_addresses
        return self.key in _TEXTS or self.has_markup or is_long


@dataclass
class Column:
    """What a column became: its `role`, and the name of its `field` if it is one."""

    name: str
    role: str
    field: str = ""
    way: str = ""  # the decimal mark of its numbers, or the order of its dates, if that shows
    note: str = ""  # why it is no number, if it began as one


@dataclass
class Choices:
    """What the user has said of the columns, by their keys."""

    title: str = ""
    text: Collection[str] = ()
    skip: Collection[str] = ()
    decimal: str = ""
    dates: str = ""
    known: Mapping[str, Column] = dataclasses.field(default_factory=dict)  # from earlier rows


def decide(
    surveys: dict[str, Survey], names: dict[str, str], choices: Choices, usual_mark: str
) -> dict[str, Column]:
    """Return each column by its key. `usual_mark` is the decimal one, if the file's kind tells."""
    roles = _roles_of_a_page(surveys, choices)
    columns = {key: Column(name, roles.get(key, "")) for key, name in names.items()}
    taken = {fields.IMAGE, *(column.field for column in choices.known.values())} - {""}
    for key in sorted(names, key=lambda key: (key not in _FIRST, key != plain_name(key))):
        column, survey, known = columns[key], surveys[key], choices.known.get(key)
        column.role = column.role or _role_of(survey, choices)
        if known and known.role == FIELD and column.role in (NUMBER, DATES):
            column.role = FIELD
        if column.role in (NUMBER, DATES, FIELD):
            _give_field(column, key, known, taken)
        column.note = survey.numbers.stray * (column.role == FIELD)
        earlier = known.way if known else ""
        if column.role == NUMBER:
            ways, chosen = (other.numbers for other in surveys.values()), choices.decimal or earlier
            column.way = _way(column.name, survey.numbers, chosen, ways, usual_mark, "--decimal")
        elif column.role in (DATE, DATES):
            ways, chosen = (other.dates for other in surveys.values()), choices.dates or earlier
            column.way = _way(column.name, survey.dates, chosen, ways, "", "--dates")
    return columns


def _roles_of_a_page(surveys: dict[str, Survey], choices: Choices) -> dict[str, str]:
    roles = dict.fromkeys(choices.text, TEXT) | dict.fromkeys(choices.skip, SKIPPED)
    roles |= {key: READERS for key in surveys if plain_name(key) == READERS} | {"url": ADDRESS}
    for role, keys in _NAMED.items():
        fit = (key for key in keys.split() if key in surveys and key not in roles)
        if key := next((own for own in fit if role != DATE or surveys[own].dates.fit()), ""):
            roles[key] = role
    free = [key for key in surveys if key not in roles]
    return roles | {choices.title or _title_among(free, surveys, bool(choices.known)): TITLE}


def _title_among(keys: list[str], surveys: dict[str, Survey], is_named_only: bool) -> str:
    worded = [key for key in keys if surveys[key].count and not surveys[key].numbers.fit()]
    named = [key for key in ("title", "name") if key in keys]
    alike = [key for key in worded if key.startswith("title_")]
    alike += [key for key in worded if key.endswith(("title", "name"))]
    short = [key for key in worded if not (surveys[key].is_text() or fields.is_identifier(key))]
    return next(iter(named + alike + short * (not is_named_only)), "")


def _give_field(column: Column, key: str, known: Column | None, taken: set[str]) -> None:
    unfit = {fields.PRICE} if column.role != NUMBER else set()  # that field holds only numbers
    if known and known.field and known.field not in unfit:
        column.field = known.field
    elif len(taken) >= fields.MOST_FIELDS - 1:  # one is kept for the currency
        column.role = TEXT
    else:
        column.field = _field_name(key, taken | unfit)
        taken.add(column.field)


def _role_of(survey: Survey, choices: Choices) -> str:
    if survey.is_too_long() or (survey.is_text() if not choices.text else survey.key in _TEXTS):
        return TEXT
    if not survey.count:
        return SKIPPED
    if survey.numbers.fit() and (survey.key == "id" or not fields.is_identifier(survey.key)):
        return NUMBER
    return DATES if survey.dates.fit() else FIELD


def _field_name(key: str, taken: set[str]) -> str:
    name = fields.name_for(key)
    start = name[:28] if name[:1].isalpha() else f"field_{name}"[:28].rstrip("_")
    tried = [name, *(f"{start}_{number}" for number in range(1, fields.MOST_FIELDS + 1))]
    return next(own for own in tried if fields.is_name(own) and own not in taken)


def _way(name: str, own: Ways, chosen: str, others: Iterable[Ways], usual: str, option: str) -> str:
    """Where a column's values fit both ways, the file's other columns may tell."""
    if len(own.left) == 1:
        return min(own.left)
    if not own.doubt:
        return chosen * (chosen in own.left)
    shown = {min(other.left) for other in others if other.fit() and len(other.left) == 1}
    if way := chosen * (chosen in own.left) or (shown.pop() if len(shown) == 1 else usual):
        return way
    cure = " or ".join(f"{option} {way}" for way in sorted(own.left)) + ", or write it unmistakably"
    raise UsageError(
        f"{own.doubt}, in the column {name!r}, can be read in two ways", f"give {cure}"
    )
