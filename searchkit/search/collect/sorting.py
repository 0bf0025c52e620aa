"""Orders the matches by their date, or by a field of their own. Those without it come last."""

from __future__ import annotations

from searchkit.errors import QueryError
from searchkit.index.conditions import AllOf, Keyword, Matches
from searchkit.index.view import IndexView
from searchkit.search.collect.facets import labels
from searchkit.search.collect.page import Order
from searchkit.text import fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def order_by(index: IndexView, sort: str) -> Order:
    name, _, direction = sort.lower().partition(":")
    known = {"date": True} | (index.page_fields() if name != "date" else {})
    if name not in known or direction not in ("", "asc", "desc"):
        names = ", ".join(["rate", "date", *list(index.page_fields())[:10]])
        raise QueryError(
            f"The results cannot be sorted by “{sort[:40]}”",
            f"give one of {names}, and add :desc or :asc if you like.",
            code="bad_option",
        )
    descending = direction == "desc" or (name == "date" and not direction)
    if not known[name]:
        return lambda matches: _by_text(index, matches, name, descending)
    field = "modified" if name == "date" else fields.number_key(name)
    return lambda matches: index.ordered(matches, field, descending)


def _by_text(index: IndexView, matches: Matches, name: str, descending: bool) -> Iterator[int]:
    values, seen = labels(index, matches, name), set[int]()
    numbers = {each: fields.plain_number(each) for each in values}
    keys = [
        (numbers[each] is None, numbers[each] or 0, fields.value_key(name, each)) for each in values
    ]
    for *_, key in sorted(keys, reverse=descending):
        own = [
            each
            for each in index.select(AllOf([matches, Keyword("value", [key])]))
            if each not in seen
        ]
        seen.update(own)
        yield from own
    yield from (each for each in matches if each not in seen)
