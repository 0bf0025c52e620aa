"""Reads `under 50`, `over $20` and `cheapest` in a query as a filter or an order.

The static search uses these patterns too, so they keep to what JavaScript has.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from searchkit.search.results import Wish
from searchkit.text import fields, measures

_MONEY = "[$€£¥₹]|(?:usd|eur|gbp|dollars?|euros?|pounds|bucks|kr|chf)\\b"
_UNITS = "|".join(name for names in measures.UNITS for name in names if name != "pounds")
_OTHERS = "gb|tb|mb|mp|hz|ghz|db|btu|ml|g|m|km|years?|months?|weeks?|days?|hours?|minutes?|%"
_AMOUNT = rf"(?:(?:{_MONEY}) ?)?(\d[\d.,]{{0,11}})(?: ?(?:{_MONEY}))?"
_END = rf"(?![^\s?!])(?! (?:{_UNITS}|{_OTHERS})(?![a-z]))"
_BELOW = "under|below|less than|cheaper than|up to|unter|moins de|menos de"
_ABOVE = "over|above|more than|über|plus de|más de"
# Each with the filter or the order that it stands for.
WISHES = [
    (rf"(?<!\S)between {_AMOUNT} and {_AMOUNT}{_END}", "price:{}..{}", ""),
    (rf"(?<!\S)(?:from )?(?=[$€£¥₹]){_AMOUNT} ?(?:-|–|to) ?{_AMOUNT}{_END}", "price:{}..{}", ""),
    (rf"(?<!\S)(?:for )?(?:{_BELOW}) {_AMOUNT}{_END}", "price:..{}", ""),
    (rf"(?<!\S)(?:for )?(?:{_ABOVE}) {_AMOUNT}{_END}", "price:{}..", ""),
    (r"(?<!\S)(?:the )?(?:cheapest|least expensive|lowest price)(?!\S)", "", "price"),
    (r"(?<!\S)(?:the )?(?:most expensive|dearest|highest price)(?!\S)", "", "price:desc"),
]


def wishes_in(text: str, has_phrase: Callable[[str], bool]) -> tuple[str, list[Wish]]:
    """Return the text with spaces in the place of such words, unless the site has them."""
    wishes = []
    for pattern, limit, order in WISHES:
        found = re.search(pattern, text, re.I)
        is_quoted = found and len(re.findall(r'(?<![0-9])["“”]', text[: found.start()])) % 2
        if found and not is_quoted and not has_phrase(found[0]):
            numbers = (
                f"{fields.number_in(amount) or 0:.12g}" for amount in map(_plain, found.groups())
            )
            wishes.append(Wish(found[0], limit.format(*numbers), order))
            text = text[: found.start()] + " " * len(found[0]) + text[found.end() :]
    return text, wishes


def _plain(amount: str) -> str:
    """Nobody asks for a price to three decimals, so those are thousands."""
    return re.sub(r"[.,](?=\d{3}(?!\d))", "", amount).replace(",", ".")
