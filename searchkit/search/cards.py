"""Shows a result's fields in the place of an excerpt, where its page has no text."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from searchkit.search.results import Range
from searchkit.text import fields

LENGTH, MOST_VALUES = 230, 6
BETWEEN = " · "
# The fields that tell most, by their names. A person's contacts go even before them.
TELLING = r"(?:event_)?start.*|position|job.*|role|department"
UNSHOWN = ("id", fields.IMAGE, fields.PRICE, fields.CURRENCY, fields.SOURCE, fields.IN_STOCK)


def card_of(
    title: str, page_fields: Mapping[str, fields.Values], marks_in: Callable[[str], list[Range]]
) -> tuple[str, list[Range]]:
    """Return a line such as `Department: Physics · Room: 12`, and its highlights.

    The fields that match come first, and then the ways to reach a person.
    """
    facts = []
    for name, values in page_fields.items():
        texts = [value if isinstance(value, str) else f"{value:.15g}" for value in values]
        is_in_title = set(" ".join(texts).split()) <= set(re.split(r"[\s,]+", title))
        if name not in UNSHOWN and not is_in_title:
            text = ", ".join(sorted(texts, key=lambda text: not marks_in(text))[:MOST_VALUES])
            facts.append((name, text, marks_in(text)))
    facts.sort(key=lambda fact: (not fact[2], _place_of(fact[0])))
    card, marks = "", list[Range]()
    for name, text, found in facts:
        start = f"{card}{BETWEEN if card else ''}{fields.label_of(name)}: "
        if not card or len(start + text) <= LENGTH:
            card = start + text
            marks += [(len(start) + first, len(start) + end) for first, end in found]
    return card, marks


def _place_of(name: str) -> int:
    if fields.is_contact(name):
        return 0
    return 1 if re.fullmatch(TELLING, name) else 2
