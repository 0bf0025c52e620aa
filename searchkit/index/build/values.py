"""Turns the values of a page's fields into words to find, and into keys to filter and sort by."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from searchkit.text import fields

REMEMBERED = 4_096
_NOT_WORDS = (fields.CURRENCY, fields.IN_STOCK)
_NO_NAMES = frozenset("true false yes no".split())

Numbers = list[tuple[str, float]]  # by number field


class Indexed(NamedTuple):
    keywords: Mapping[str, Collection[str]]
    numbers: Numbers
    words: list[str]  # the texts to search, with each level of a category by itself
    names: list[str]  # those of them that count as headings


_NONE = Indexed({}, [], [], [])


def indexed(page_fields: Mapping[str, fields.Values], unsearched: Collection[str]) -> Indexed:
    """The words of the fields that are `unsearched` say where a page is from, not what it is."""
    has: list[str] = []
    labels: dict[str, str] = {}
    counted: list[str] = []
    numbers: Numbers = []
    words: list[str] = []
    names: list[str] = []
    for name, values in page_fields.items():
        for value in () if name == fields.IMAGE else values:
            if not isinstance(value, str):
                key = fields.number_key(name)
                has += name, key
                counted.append(f"{name}={value}")
                numbers.append((key, value))
                continue
            its_names, its_labels, number, levels, is_name = _forms_of(name, value)
            has += its_names
            labels = its_labels | labels
            numbers += number
            if name not in _NOT_WORDS and name not in unsearched:
                words += levels
                names += levels if is_name else ()
    if not has:
        return _NONE
    keywords = {"has": has, "value": labels, "label": [*labels.values(), *counted]}
    return Indexed(keywords, numbers, words, names)


@lru_cache(REMEMBERED)
def _forms_of(name: str, value: str) -> tuple[list[str], dict[str, str], Numbers, list[str], bool]:
    """Return a text's part of `has`, its labels by key, its number, its levels, and if it names.

    A text that is only a number or a date can be sorted and ranged as one too.
    """
    paths = fields.paths_to(value)
    labels = {fields.value_key(name, path): f"{name}={path}" for path in paths}
    if (seconds := fields.seconds_in(value)) is not None:
        key = fields.date_key(name)
        return [name, key], labels, [(key, seconds)], [value], False
    number = fields.plain_number(value)
    numbers = [] if number is None else [(fields.number_key(name), number)]
    return [name], labels, numbers, paths[-1].split(fields.LEVEL), value.lower() not in _NO_NAMES
