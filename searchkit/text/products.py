"""Tells from an English name what kind of thing it is, and what it is an accessory of.

Such a name ends in its kind: a `ladder stabiliser` is a stabiliser. A query is read the same way.
The static search uses these patterns too, so they keep to what JavaScript has.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import filterfalse

# What follows these is what the thing is used with.
FOR = frozenset("for fits compatible".split())
# What follows these only describes it. `in` does too, but not in `2 in` or in `built in`.
WITH = frozenset("with w/ w/o without by featuring including includes - – — |".split())
BEFORE_IN = frozenset("built plug walk drop slide screw push snap all lay wire clip".split())
# These may end a name, and are not its kind.
TRAILING = frozenset(
    """
    black white grey gray silver gold red blue green yellow pink purple brown beige navy teal tan
    ivory clear dark light-blue matte gloss satin brushed polished stainless steel chrome nickel
    bronze leather cotton wool finish color colour small medium large xs s m l xl xxl mini compact
    pro plus max lite ultra deluxe classic premium new only edition series model version style ii
    iii iv set kit pack pair bundle combo system unit piece pieces count men mens women womens kids
    boys girls unisex adult in inch inches ft foot feet mm cm kg g lb lbs oz gal ml qt v w volt watt
    amp gb tb mb x sq cu and or the a of
    """.split()
)
# Things of these kinds serve another, which the words before them name.
ACCESSORIES = frozenset(
    """
    accessory accessories adapter adaptor armband attachment bag battery batteries blade bracket
    cable cap cartridge case charger cleaner clip connector cord cover cradle dock extension film
    filter gasket guard handle handset holder holster hook ink insert knob lens lenses lid liner
    module mount pad part pouch protector rack refill remote replacement sleeve skin spare
    stabiliser stabilizer stand strap toner tray trim tripod warranty
    """.split()
)
_ALSO_PLURAL = ACCESSORIES.union(word + "s" for word in ACCESSORIES)
SIGNS = ".,;:!?\"'®™*"
CODE = r"(?=.*\d)(?=.*[a-z])(?![\d./-]+[a-z]{1,4}$).{5,}"  # as a model's, and not as `1080p`
_ENDING, _PAUSES = FOR | WITH | {"in"}, frozenset(",:;")
_ASIDE = re.compile(r"\([^()]*\)|\[[^][]*\]")
_ABBREVIATION = re.compile(r"[B-DF-HJ-NP-TV-Z]{4}S?|U[B-DF-HJ-NP-TV-Z]{4}")


def is_accessory(word: str) -> bool:
    return word in _ALSO_PLURAL


def singular_of(word: str) -> str:
    """Return enough of a word to tell that a singular and its plural are the same."""
    return word.strip(SIGNS).removesuffix("s").removesuffix("e").removesuffix("i").removesuffix("y")


def end_of_name(words: Sequence[str]) -> int:
    """Return how many of these words, in small letters, come before `for`, `with` or a comma."""
    for at in range(1, len(words)):
        word, before = words[at], words[at - 1]
        if word in FOR or word in WITH or before[-1] in ",:;":
            return at
        if word == "in" and not (before[-1].isdigit() or before in BEFORE_IN):
            return at
    return len(words)


def place_of_kind(words: Sequence[str], end: int) -> int:
    """Return which of the first words says what a thing is; -1 if none does."""
    for at in reversed(range(end)):
        word = words[at]
        if not word.isalnum():
            word = word.strip(SIGNS).removesuffix("'s").removesuffix("’s")
        is_wordlike = word.isalpha() or ("-" in word and word.rpartition("-")[2].isalpha())
        if is_wordlike and word not in TRAILING and not word[0].isdigit():
            return at
    return -1


def read_name(name: str, is_accessory_by_category: bool) -> tuple[list[str], list[str]]:
    """Return the words that say what a product is, with its codes; and those that it serves."""
    plain = _ASIDE.sub(" ", name) if "(" in name or "[" in name else name
    words = plain.lower().split()
    is_one_piece = _ENDING.isdisjoint(words) and _PAUSES.isdisjoint(plain)
    end = len(words) if is_one_piece else end_of_name(words)
    at, last = place_of_kind(words, end), words[-1:]
    kinds, served = words[max(at, 0) : end], []
    if at > 0 and (is_accessory_by_category or words[at].strip(SIGNS) in _ALSO_PLURAL):
        kinds += filter(is_accessory, words[:at])
        served = [word for word in words[:at] if not is_accessory(word)]
    if end < len(words):
        start = next((n + 1 for n in range(end, len(words)) if words[n] in FOR), len(words))
        rest = words[start:]
        served += rest[: end_of_name(rest)]
        kinds += last if last != served[-1:] and re.fullmatch(CODE, last[0]) else ()
    kinds = list(filterfalse(TRAILING.__contains__, kinds))
    if kinds[-1:] == last and at + 1 < len(words):  # a code, which has been analysed as written
        kinds[-1:] = plain.split()[-1:]
    return (_with_joined(kinds), _with_joined(served)) if "-" in name else (kinds, served)


def _with_joined(words: list[str]) -> list[str]:
    return words + [word.replace("-", "") for word in words if "-" in word]


def shorter_forms(name: str, kinds: Sequence[str]) -> list[str]:
    """An abbreviation may end in a plainer one: an `HDTV` is a `TV`, and a `DSLR` an `SLR`."""
    forms: list[str] = []
    for kind in kinds:
        if 4 <= len(kind) <= 5 and kind.upper() in name and _ABBREVIATION.fullmatch(kind.upper()):
            stem = kind[:4] if kind[0] != "u" else kind
            forms += stem[-3:], stem[-2:]
    return forms
