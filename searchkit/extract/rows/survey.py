"""Learns what the values of a column are like."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import chain
from operator import mul
from typing import cast

from searchkit.extract.record import is_markup
from searchkit.extract.rows import privacy, values
from searchkit.extract.rows.cells import (
    IMAGES,
    TEXTS,
    Cell,
    Value,
    as_text,
    is_version,
    key_of,
    words_of,
)
from searchkit.text import fields

LONG_TEXT = 80  # characters, on average
PATIENCE = 20  # odd cells, after which a column that is mostly such is no longer tried
_MONEY = re.compile(r"\b(?:\w*(?:price|preis)|prix|precio|цена|cost|fee|amount|rent|msrp|rrp)\b")
_CODE = re.compile(r"\b(?:zip|zipcode|postcode|post(?:al)? code|plz|tel|telephone|mobile|fax)$")
_TIME = re.compile(
    r".*\b(?:date|datum|datetime|timestamp)\b.*|.+ (?:at|on)|(?:(?:last|first|post|time) )?"
    r"(?:created|updated|modified|lastmod|published|released|starts?|ends?|expires|expiry|deadline)"
    r"(?: time| gmt| utc)?"
)
_PLAIN_NUMBER = re.compile(r"0|[1-9][0-9]{0,14}")
_WHOLE = re.compile(r"-?[0-9]+(?:[.,]0)?")


class Readings:
    """The ways in which a column's values can be read as numbers, or as dates."""

    def __init__(self, *ways: str) -> None:
        self.possible = sorted(ways)
        self.ways = set(ways)  # those that fit every value that can be read
        self.doubt = ""  # the first value on which they differ
        self.read = self.odd = 0
        self.first_odd = ""
        self.has_codes = False  # an odd cell starts as a number would, as 0042 and 2.0.1 do

    def note(
        self,
        counts: Mapping[Value, int],
        read: Callable[[Value], Mapping[str, object]],
        place_of: Callable[[Value], str],
    ) -> None:
        """`counts` has some distinct values, with how often each stands there."""
        for value, count in counts.items():
            if readings := read(value):
                self.read += count
                if len(readings) < len(self.possible):
                    self.ways.intersection_update(readings)
                elif not self.doubt and len(set(readings.values())) > 1:
                    self.doubt = f"{place_of(value)}: {as_text(value)!r}"
            elif not values.is_blank(text := as_text(value)):
                self.odd += count
                self.first_odd = self.first_odd or f"{place_of(value)} has {text[:40]!r}"
                self.has_codes = self.has_codes or (text[0].isdigit() and " " not in text)

    def is_hopeless(self) -> bool:
        return self.odd > max(PATIENCE, self.read)

    def fit(self) -> bool:
        """A few odd cells do not change what a column is."""
        are_few = self.odd * 10 <= self.read or self.odd == 1 < self.read
        return bool(self.read and self.ways) and are_few and not self.has_codes


class Survey:
    def __init__(self, name: str, is_typed: bool = False, is_price: bool = False) -> None:
        """A column that `is_typed` has been one of numbers or dates before."""
        self.name, self.key = name, key_of(name)
        self.count = self.letters = self.longest = 0
        self.has_markup = self.has_strings = False
        self.has_only_addresses = True
        self.is_grouped = False  # so a cell has the values of all a product's variants
        self.distinct = 0  # values, counted chunk by chunk
        self.is_whole = not is_version(name)  # so `1.0` is how some program writes `1`
        self.secret = self.doubtful = ""  # see privacy.py
        self._secrets = self._doubts = 0
        self.is_money = is_price or bool(_MONEY.search(words_of(name)))
        self._is_patient = is_typed or self.is_money
        self.numbers = Readings(values.POINT, values.COMMA)
        self.dates = Readings(values.DAY_FIRST, values.MONTH_FIRST)
        self.is_time = bool(_TIME.fullmatch(words_of(name)))
        self.dates_in = values.dates_or_counts_in if self.is_time else values.dates_in

    def note(self, cells: list[Cell], places: list[str]) -> None:
        """Take in some more of the column's cells."""

        def place_of(value: Value) -> str:
            pairs = zip(places, cells, strict=True)
            holding = (
                place for place, cell in pairs if value in (cell if type(cell) is list else [cell])
            )
            return next(holding)

        counts: Counter[Value]
        if list in set(map(type, cells)):
            counts = Counter(chain.from_iterable([c] if type(c) is str else c for c in cells))
        else:
            counts = Counter(cast(list[str], cells))
        del counts[""]
        if not counts:
            return
        is_all_text = set(map(type, counts)) == {str}
        texts = cast(list[str], list(counts)) if is_all_text else list(map(as_text, counts))
        self.has_strings = self.has_strings or str in map(type, counts)
        are_plain = is_all_text and all(map(_PLAIN_NUMBER.fullmatch, texts))  # as most ids are
        self.is_whole = self.is_whole and (are_plain or all(map(_WHOLE.fullmatch, texts)))
        self._note_texts(texts, list(counts.values()))
        if self._is_patient or not self.numbers.is_hopeless():
            if are_plain:
                self.numbers.read += counts.total()
            else:
                self.numbers.note(counts, self.numbers_in, place_of)
        if are_plain and self.dates.first_odd and not self.is_time:
            self.dates.odd += counts.total() - counts["0"]
            self.dates.has_codes = self.dates.has_codes or texts != ["0"]
        elif self._is_patient or not self.dates.is_hopeless():
            del counts["0"], counts[0]
            self.dates.note(counts, lambda value: self.dates_in(as_text(value)), place_of)

    def _note_texts(self, texts: list[str], counts: list[int]) -> None:
        lengths = list(map(len, texts))
        self.count += sum(counts)
        self.distinct += len(counts)
        self.letters += sum(map(mul, lengths, counts))
        self.longest = max(self.longest, *lengths)
        self.has_markup = self.has_markup or any(is_markup(text) for text in texts if "<" in text)
        if self.has_only_addresses:
            self.has_only_addresses = all(text.startswith("http") for text in texts)
        if max(lengths) < privacy.SHORTEST_SECRET:
            return
        for text, count in zip(texts, counts, strict=True):
            is_like_one = privacy.SHORTEST_SECRET <= len(text) <= privacy.LONGEST_SECRET
            if is_like_one and privacy.may_be_internal(text):
                secret = "" if self.key in IMAGES else privacy.secret_in(text)  # those are signed
                if secret:
                    self.secret, self._secrets = secret, self._secrets + count
                if doubtful := privacy.doubtful_in(text):
                    self.doubtful, self._doubts = doubtful, self._doubts + count

    def numbers_in(self, value: Value) -> Mapping[str, float]:
        if isinstance(value, float):
            return dict.fromkeys((values.POINT, values.COMMA), value)
        return values.numbers_in(str(value), self.is_money)

    def text_of(self, value: Value) -> str:
        text = as_text(value)
        return text.removesuffix(".0").removesuffix(",0") if self.is_whole else text

    def is_code(self) -> bool:
        """Return True if the name says that its digits are no quantity."""
        words = words_of(self.name)
        is_named_so = _CODE.search(words) or is_version(self.name)
        return bool(is_named_so) or fields.is_identifier(words.replace(" ", "_"))

    def is_too_long(self) -> bool:
        return self.longest > fields.LONGEST_VALUE

    def is_text(self) -> bool:
        is_long = self.letters > LONG_TEXT * self.count and not self.has_only_addresses
        return self.key in TEXTS or self.has_markup or is_long

    def internal_by_values(self, is_known: bool, is_push: bool) -> str:
        """Return what the values suggest that the column holds, if that is internal.

        A column that was published before loses only such cells, unless most are alike.
        """
        if self.secret and (not is_known or 2 * self._secrets > self.count):
            return self.secret
        is_mostly_so = 2 * self._doubts > self.count and not (is_known and is_push)
        return self.doubtful if is_mostly_so and not self.is_code() else ""
