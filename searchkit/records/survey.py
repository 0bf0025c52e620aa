"""Learns what the values of a column are like."""

import re
from collections.abc import Mapping

from searchkit.extract.record import is_markup
from searchkit.records import privacy, values
from searchkit.records.cells import IMAGES, TEXTS, Value, as_text, is_version, key_of, words_of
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

    def note(self, readings: Mapping[str, object], text: str, place: str) -> None:
        if readings:
            self.read += 1
            self.ways.intersection_update(readings)
            if not self.doubt and len(set(readings.values())) > 1:
                self.doubt = f"{place}: {text!r}"
        elif not values.is_blank(text):
            self.odd += 1
            self.first_odd = self.first_odd or f"{place} has {text[:40]!r}"
            self.has_codes = self.has_codes or (text[0].isdigit() and " " not in text)

    def is_hopeless(self) -> bool:
        return self.odd > max(PATIENCE, self.read)

    def fit(self) -> bool:
        """A few odd cells do not change what a column is."""
        are_few = self.odd * 10 <= self.read or self.odd == 1 < self.read
        return bool(self.read and self.ways) and are_few and not self.has_codes


class Survey:
    def __init__(self, name: str, is_typed: bool = False) -> None:
        """A column that `is_typed` has been one of numbers or dates before."""
        self.name, self.key = name, key_of(name)
        self.count = self.letters = self.longest = 0
        self.has_markup = self.has_strings = False
        self.has_only_addresses = True
        self.is_whole = not is_version(name)  # so `1.0` is how some program writes `1`
        self.secret = self.doubtful = ""  # see privacy.py
        self._secrets = self._doubts = 0
        self.is_money = bool(_MONEY.search(words_of(name)))
        self._is_patient = is_typed or self.is_money
        self.numbers = Readings(values.POINT, values.COMMA)
        self.dates = Readings(values.DAY_FIRST, values.MONTH_FIRST)
        self.is_time = bool(_TIME.fullmatch(words_of(name)))
        self.dates_in = values.dates_or_counts_in if self.is_time else values.dates_in

    def note(self, value: Value, place: str) -> None:
        text = as_text(value)
        self.count += 1
        self.letters, self.longest = self.letters + len(text), max(self.longest, len(text))
        self.has_strings = self.has_strings or isinstance(value, str)
        self.has_markup = self.has_markup or ("<" in text and is_markup(text))
        self.has_only_addresses = self.has_only_addresses and text.startswith("http")
        self.is_whole = self.is_whole and bool(_WHOLE.fullmatch(text))
        if privacy.SHORTEST_SECRET <= len(text) <= privacy.LONGEST_SECRET:
            if self.key not in IMAGES and (secret := privacy.secret_in(text)):  # those are signed
                self.secret, self._secrets = secret, self._secrets + 1
            if doubtful := privacy.doubtful_in(text):
                self.doubtful, self._doubts = doubtful, self._doubts + 1
        if self._is_patient or not self.numbers.is_hopeless():
            self.numbers.note(self.numbers_in(value), text, place)
        if (self._is_patient or not self.dates.is_hopeless()) and text != "0":
            self.dates.note(self.dates_in(text), text, place)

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
