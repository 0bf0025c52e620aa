"""Decides what each column becomes, from its values, the options, and what it became before."""

import dataclasses
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from searchkit.errors import UsageError
from searchkit.extract.rows import privacy, shops, titles
from searchkit.extract.rows.cells import (
    IMAGES,
    READERS,
    TEXTS,
    TITLES,
    key_of,
    plain_name,
    words_of,
)
from searchkit.extract.rows.shops import Shop
from searchkit.extract.rows.survey import Readings, Survey
from searchkit.text import fields

# What a column may become. Only one column gets each role of a page.
TITLE, LANGUAGE, DATE, IMAGE = "title", "language", "date", "image"
ADDRESS, TEXT, NUMBER, DATES, FIELD = "address", "text", "number", "dates", "field"
UNUSED, INPUT, SKIPPED, WITHHELD = "unused", "input", "skipped", "withheld"
KEPT_OUT = (SKIPPED, WITHHELD)
_NAMED = {
    LANGUAGE: ("lang",),
    DATE: ("date", "modified", "updated", "updated_at", "lastmod"),
    IMAGE: IMAGES,
}
# The names that give a column a role in the place of a field.
ROLES = {"title": TITLE, "text": TEXT, "date": DATE, "lang": LANGUAGE, "image": IMAGE}
MOST_FIELDS = fields.MOST_FIELDS - 2  # which leaves room for the currency and the picture
_FULL_NAMES = ("name", "full_name", "fullname", "display_name")
_FIRST = "price brand category sku tag tags author".split()  # to get a field, of too many


@dataclass
class Column:
    """What a column became: its `role`, and the name of its `field` if it is one."""

    name: str
    role: str
    field: str = ""
    way: str = ""  # the decimal mark of its numbers, or the order of its dates, if that shows
    note: str = ""  # why it is withheld, or which of its cells could not be read
    is_chosen: bool = False  # an option has published it


@dataclass
class Choices:
    """What the user has said of the columns, by their keys, and what is known of the rows."""

    title: str = ""
    text: Collection[str] = ()
    field: Collection[str] = ()
    skip: Collection[str] = ()
    decimal: str = ""
    dates: str = ""
    known: Mapping[str, Column] = dataclasses.field(default_factory=dict)  # from earlier rows
    is_rerun: bool = False
    is_push: bool = False  # so these few rows say little about a whole column
    usual_mark: str = ""  # the decimal one, if the file's kind tells
    shop: Shop | None = None
    renamed: Mapping[str, str] = dataclasses.field(default_factory=dict)  # by --field NAME=COLUMN
    has_label: bool = False

    def publishes(self, key: str) -> bool:
        return key == self.title or key in self.text or key in self.field

    def target_of(self, survey: Survey) -> str:
        """Return the role or the field that the user or the shop gives a column, if any."""
        known = self.known.get(survey.key)
        if survey.key in self.renamed:
            return self.renamed[survey.key]
        if not self.shop or (known and known.is_chosen and known.role != UNUSED):
            return ""
        target = self.shop.target_of(survey.name)
        is_own = target == shops.OWN_NAME or (target == shops.INPUT and self.publishes(survey.key))
        return "" if is_own else target


def outer_names(name: str) -> list[str]:
    """Return `cost.net` and then `cost`, in which it is nested."""
    return [name[: dot.start()] for dot in re.finditer(r"\.|$", name)][::-1]


def keeping_out(name: str, known: Mapping[str, Column]) -> Column | None:
    """Return the known column that keeps this one out: itself, in any spelling, or an outer one."""
    if earlier := known.get(key_of(name)):
        return earlier if earlier.role in KEPT_OUT else None
    spellings = {words_of(outer).replace(" ", "") for outer in outer_names(name)}
    kept_out = (column for column in known.values() if column.role in KEPT_OUT)
    return next((c for c in kept_out if words_of(c.name).replace(" ", "") in spellings), None)


def decide(surveys: Mapping[str, Survey], choices: Choices) -> dict[str, Column]:
    """Return each column by its key."""
    columns = {key: _admitted(survey, choices) for key, survey in surveys.items()}
    _give_roles_of_a_page(columns, surveys, choices)
    targets = {key: choices.target_of(survey) for key, survey in surveys.items()}
    reserved = {fields.IMAGE, *(targets[key] for key in columns if not columns[key].role)}
    reserved |= {fields.SOURCE} if choices.has_label else set()
    taken = {column.field for column in choices.known.values()} - {""}
    for key in sorted(columns, key=lambda key: (key not in _FIRST, key != plain_name(key))):
        column, survey, known = columns[key], surveys[key], choices.known.get(key)
        target = targets[key]
        if choices.is_push and not (known or target):  # it may go by the name of a table's field
            known = next((c for c in choices.known.values() if c.field == key), None)
        column.role = column.role or _role_by(target, survey, choices)
        column.role = (
            column.role or _earlier_role(survey, known, choices) or _role_of(survey, choices)
        )
        if column.role in (NUMBER, DATES, FIELD):
            _give_field(column, known, target, taken, reserved)
        earlier = known.way if known else ""
        if column.role == NUMBER:
            others, chosen = (other.numbers for other in surveys.values()), choices.decimal
            _read_as(column, survey.numbers, chosen or earlier, others, choices.usual_mark)
        elif column.role in (DATE, DATES):
            others, chosen = (other.dates for other in surveys.values()), choices.dates
            _read_as(column, survey.dates, chosen or earlier, others, "")
        elif column.role == FIELD and survey.numbers.read > survey.numbers.odd > 0:
            column.note = "" if known or target else survey.numbers.first_odd  # why it is no number
        if survey.secret and column.role in (FIELD, TEXT) and not column.is_chosen:
            column.note = f"without the cells that suggest {survey.secret}"
    return columns


def _admitted(survey: Survey, choices: Choices) -> Column:
    """Return a column that has a role if it is not to be shown, and otherwise none yet."""
    key, known = survey.key, choices.known.get(survey.key)
    name = known.name if known else survey.name  # so that another spelling changes no row
    if key == READERS:
        if key in choices.skip or choices.publishes(key):
            raise UsageError("the column `readers` says who may find a row", "leave it at that")
        return Column(name, READERS)
    if key in choices.skip:
        return Column(name, SKIPPED)
    earlier = keeping_out(name, choices.known)
    if titles.columns_in(name) and not earlier:
        return Column(name, "")
    if choices.publishes(key) or (known and known.is_chosen):
        return Column(name, "", is_chosen=True)
    if privacy.is_like_readers(name) and not (earlier and earlier.role == SKIPPED):
        raise UsageError(
            f"the column {name!r} may be meant to close rows, which only one named `readers` does",
            f"rename it to `readers`, or give --field or --skip {name!r}; nothing was changed",
        )
    if key == "url" and not earlier:
        return Column(name, ADDRESS)
    if earlier:
        return replace(earlier, name=name)
    why = _why_withheld(survey, choices)
    return Column(name, WITHHELD if why else "", note=why)


def withheld_by_name(name: str, shop: Shop | None) -> str:
    if what := privacy.internal_by_name(name):
        return f"its name suggests {what}"
    return f"not among what {shop.name} shows" if shop and not shop.target_of(name) else ""


def _why_withheld(survey: Survey, choices: Choices) -> str:
    is_known = survey.key in choices.known
    if why := withheld_by_name(survey.name, choices.shop):
        return why
    if what := survey.internal_by_values(is_known, choices.is_push):
        return f"its values suggest {what}"
    return "it is new" if choices.is_rerun and not (is_known or choices.shop) else ""


def _give_roles_of_a_page(
    columns: dict[str, Column], surveys: Mapping[str, Survey], choices: Choices
) -> None:
    def free(role: str) -> list[str]:
        """Return the columns that had this role before, and then those that have had none."""
        roles = {key: known.role for key, known in choices.known.items()}
        keys = [key for key in columns if not columns[key].role]
        had_it = [key for key in keys if roles.get(key) == role]
        return had_it + [key for key in keys if roles.get(key, UNUSED) in (UNUSED, *KEPT_OUT)]

    for key in choices.text:
        columns[key].role = columns[key].role or TEXT
    if choices.title:
        columns[choices.title].role = TITLE
    for key, column in columns.items():
        target = choices.target_of(surveys[key])
        role = INPUT if target == shops.INPUT else ROLES.get(target, "")
        is_retitled = choices.title or any(c.is_chosen for c in _titles_in(choices.known))
        if not (column.role or (role == TITLE and is_retitled)):
            column.role = role
    given = {column.role for column in columns.values()}
    for role, keys in _NAMED.items():
        for key in () if role in given else sorted(set(free(role)) & set(keys), key=keys.index):
            was_so = key in choices.known and choices.known[key].role == role
            if role != DATE or was_so or surveys[key].dates.fit():
                columns[key].role = role
                break
    if TITLE not in given and (key := _title_among(free(TITLE), surveys, choices)):
        columns[key].role = TITLE
    for column in columns.values():
        if not column.role and titles.columns_in(column.name):
            column.role = UNUSED


def _titles_in(known: Mapping[str, Column]) -> list[Column]:
    return [column for column in known.values() if column.role == TITLE]


def _names_of_people(keys: list[str], surveys: Mapping[str, Survey]) -> list[str]:
    """Return the columns with a person's name, where any `title` is one such as Professor."""
    title = surveys.get("title")
    has_contacts = any(map(fields.is_contact, surveys))
    if title and not (has_contacts or "department" in surveys or 2 * title.distinct <= title.count):
        return []
    full = [key for key in _FULL_NAMES if key in keys]
    return full + [key for key in keys if titles.columns_in(surveys[key].name)]


def _title_among(keys: list[str], surveys: Mapping[str, Survey], choices: Choices) -> str:
    had_it = [key for key, known in choices.known.items() if known.role == TITLE]
    named = [key for key in (*had_it, *_names_of_people(keys, surveys), *TITLES) if key in keys]
    if had_it and not choices.is_push:  # a table that loses its titles is the guard's to hold
        return next((key for key in had_it if key in keys), "")
    worded = [key for key in keys if surveys[key].count and not surveys[key].numbers.fit()]
    alike = [key for key in worded if key.startswith("title_")]
    alike += [key for key in worded if key.endswith(TITLES)]
    short = [key for key in worded if not (surveys[key].is_text() or surveys[key].is_code())]
    return next(iter(named + alike + ([] if had_it else short)), "")


def _role_by(target: str, survey: Survey, choices: Choices) -> str:
    """A shop's fields are text, but for the price: among sizes, `XL` is no odd cell."""
    if target == fields.PRICE:
        return NUMBER
    if target == fields.IN_STOCK or (target and survey.key not in choices.renamed):
        return FIELD if survey.count else UNUSED
    return ""


def _earlier_role(survey: Survey, known: Column | None, choices: Choices) -> str:
    """A field keeps its type, unless --field names it for the first time."""
    if not known or known.role not in (TEXT, NUMBER, DATES, FIELD):
        return ""
    if survey.key in choices.field and (known.role == TEXT or not known.is_chosen):
        return ""
    return "" if known.role == FIELD and plain_name(survey.key) == fields.PRICE else known.role


def _role_of(survey: Survey, choices: Choices) -> str:
    is_named_text = survey.key in TEXTS
    names_texts = choices.text or any(
        c.role == TEXT and c.is_chosen for c in choices.known.values()
    )
    if survey.is_too_long() or (is_named_text and survey.key not in choices.renamed):
        return TEXT
    if survey.has_markup if survey.key in choices.field else survey.is_text() and not names_texts:
        return TEXT
    if not survey.count:
        return UNUSED
    if survey.is_time and survey.dates.fit():
        return DATES
    if _is_number(survey, choices):
        return NUMBER
    return DATES if survey.dates.fit() else FIELD


def _is_number(survey: Survey, choices: Choices) -> bool:
    numbers = survey.numbers
    if plain_name(survey.key) == fields.PRICE:
        return bool(numbers.read) or survey.key not in choices.field  # it may be "on request"
    if survey.is_money:
        return numbers.read >= max(numbers.odd, 1) and not survey.is_code()
    if choices.is_push and survey.has_strings:  # "1.10" may be followed by "1.10.2"
        return False
    return numbers.fit() and (not numbers.odd if survey.key == "id" else not survey.is_code())


def _give_field(
    column: Column, known: Column | None, target: str, taken: set[str], reserved: set[str]
) -> None:
    """Several columns may have one `target`. No other column gets a name that is `reserved`."""
    unfit = {fields.PRICE} if column.role != NUMBER else set()  # that field holds only numbers
    if target:
        column.field = _field_name(target, {fields.IMAGE} | unfit)
    elif known and known.field and known.role == column.role and known.field not in reserved:
        column.field = known.field
    else:
        taken.discard(known.field if known else "")
        column.field = _field_name(column.name, taken | reserved | unfit)
    if column.field not in taken and len(taken) >= MOST_FIELDS:
        column.role, column.field = TEXT, ""
    else:
        taken.add(column.field)


def _field_name(column: str, taken: set[str]) -> str:
    name = fields.name_for(column)
    start = name[:28] if name[:1].isalpha() else f"field_{name}"[:28].rstrip("_")
    tried = [name, *(f"{start}_{number}" for number in range(1, fields.MOST_FIELDS + 1))]
    return next(attempt for attempt in tried if fields.is_name(attempt) and attempt not in taken)


def _read_as(
    column: Column, readings: Readings, chosen: str, others: Iterable[Readings], usual: str
) -> None:
    """Set the way to read a column. Where its values fit both, the other columns may tell."""
    what, option = ("number", "--decimal") if column.role == NUMBER else ("date", "--dates")
    if readings.odd:
        more = f", and {readings.odd - 1:,} more" if readings.odd > 1 else ""
        column.note = f"{readings.first_odd}, which is no {what}{more}"
    if len(readings.ways) == 1:
        column.way = min(readings.ways)
    elif chosen or not readings.doubt:
        column.way = chosen
    else:
        shown = {min(other.ways) for other in others if other.fit() and len(other.ways) == 1}
        column.way = shown.pop() if len(shown) == 1 else usual
        if not column.way:
            cure = " or ".join(f"{option} {way}" for way in readings.possible)
            raise UsageError(
                f"{readings.doubt}, in the column {column.name!r}, can be read in two ways",
                f"give {cure}, or write it unmistakably",
            )
