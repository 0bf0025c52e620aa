"""Gives each way to write a size the same word: `2in` for `2 inch`, `2 in.` and `2"`.

The static search uses these patterns too, so they keep to what JavaScript has.
"""

from __future__ import annotations

import re
from itertools import pairwise

# Each unit's spellings. The first is the one in its word.
UNITS = [
    names.split()
    for names in (
        "in inch inches \" ” ″ ''",
        "ft foot feet ' ’ ′",
        "mm millimeter millimeters millimetre millimetres",
        "cm centimeter centimeters centimetre centimetres",
        "lb lbs pound pounds",
        "kg kilo kilos kilogram kilograms",
        "oz ounce ounces",
        "gal gallon gallons",
        "qt quart quarts",
        "l liter liters litre litres",
        "v volt volts",
        "w watt watts",
    )
]
_UNIT_OF = {name: names[0] for names in UNITS for name in names}
_NUMBER = r"(?:\d{1,3}[- ])?\d{1,2}/[1-9]\d?(?!\d)|\d{1,5}(?:\.\d{1,3})?"
_UNIT = "|".join(sorted(_UNIT_OF, key=len, reverse=True))
# A number with any unit. Its groups are those two.
MEASURE = rf"({_NUMBER})(?:[- ]?({_UNIT})(?![a-wyz]|-1\b)\.?)?"
# One of them, or several that are multiplied, in small letters. `W`, `H` and the like name a side.
SIZE = rf"(?<![\w./-]){MEASURE}(?:(?: [dhlw]\.?)? ?(?:x|×|by) ?{MEASURE}){{0,2}}(?![\w/])"
WORD = rf"[\d.]+(?:{'|'.join(names[0] for names in UNITS)}|(?:x[\d.]+)+)"  # that a size gets


def words_for(size: str) -> list[str]:
    """Return the word of each measure in a size that has a unit or a fraction, and that of all."""
    measures = [(_decimal(number), number, unit) for number, unit in re.findall(MEASURE, size)]
    words = [
        decimal + _UNIT_OF.get(unit, "")
        for decimal, written, unit in measures
        if unit or "/" in written
    ]
    if len(measures) > 1:
        words.append("x".join(decimal for decimal, _, _ in measures))
    return words


def words_in(text: str) -> list[str]:
    """Return the words for all sizes in a text.

    A fraction is also found without its unit, and `2 x 4 x 8` by `2x4` and by `4x8`.
    """
    words: list[str] = []
    for size in re.finditer(SIZE, text.lower()):
        numbers = [number for number, _ in re.findall(MEASURE, size[0])]
        words += *words_for(size[0]), *(_decimal(number) for number in numbers if "/" in number)
        words += map("x".join, pairwise(map(_decimal, numbers))) if len(numbers) > 2 else ()
    return words


def _decimal(number: str) -> str:
    if "/" not in number:
        return f"{float(number):g}"
    *whole, above, below = map(int, re.split("[-/ ]", number))
    return f"{int(1_000 * (sum(whole) + above / below)) / 1_000:g}"
