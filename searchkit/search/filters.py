"""Turns a filter, such as `site:` or `after:`, into a condition."""

from __future__ import annotations

import re

from searchkit.errors import QueryError
from searchkit.index.conditions import AllOf, Among, AnyOf, Between, Condition, Keyword, Under
from searchkit.search.query.tree import SINCE, UNDER, UNTIL, Clause, Filter
from searchkit.text import fields
from searchkit.text.languages import language_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from searchkit.index.documents import StoredDocument
    from searchkit.index.view import IndexView

_EVER = float("inf")


def passing(index: IndexView, wanted: Filter) -> Condition:
    name, value = wanted.name, wanted.value
    if name == "site":
        return _on_site(value)
    if name == UNDER:
        return _under(value)
    if name == "filetype":
        return Keyword(name, [value.lower().lstrip(".")])
    if name == "lang":
        return Keyword(name, [language_code(value)])
    if name == "cat":
        from searchkit.config.categories import docsets_named, read_categories

        return Keyword("docset", map(str, docsets_named(read_categories(index.folder), value)))
    if name == "link":
        return linking_to(index, value)
    if name not in ("after", "before", SINCE, UNTIL):
        return _having(name, value)
    first, end = period_of(value)
    bounds = {
        "after": (first, _EVER),
        SINCE: (first, _EVER),
        "before": (-_EVER, first),
        UNTIL: (-_EVER, end),
    }
    return Between("modified", *bounds[name])


def any_value_of_each(chosen: Sequence[tuple[str, str]]) -> list[Clause]:
    """Return the clauses for values chosen from facets: any within a field, all fields together."""
    names = dict.fromkeys(name for name, _ in chosen)
    return [
        Clause(optional=[Filter(*each) for each in chosen if each[0] == name]) for name in names
    ]


def _having(name: str, value: str) -> Condition:
    """Return the condition that a field of the page's own has this value, or one in this range."""
    from math import nextafter

    as_text = Keyword("value", [fields.value_key(name, value)])
    low, dots, high = (each.strip() for each in value.partition(".."))
    least = fields.plain_number(low) if low else -_EVER
    most = (fields.plain_number(high) if high else _EVER) if dots else least
    if least is None or most is None:
        return as_text
    within = Between(fields.number_key(name), least, nextafter(most, _EVER))
    return AnyOf([as_text, within])


def period_of(date: str) -> tuple[float, float]:
    """Return the start and the end of a year, a month or a day, as UTC timestamps."""
    from calendar import isleap, monthrange
    from datetime import UTC, datetime

    parts = re.fullmatch(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?", date.strip())
    try:
        year, month, day = parts.groups() if parts else ("", "", "")
        first = datetime(int(year), int(month or 1), int(day or 1), tzinfo=UTC)
    except ValueError:
        raise QueryError(
            f"“{date[:40]}” is not a date", "write it like 2026-01-31.", code="bad_date"
        ) from None
    longer = monthrange(first.year, first.month)[1] if month else 365 + isleap(first.year)
    return first.timestamp(), first.timestamp() + 86_400 * (1 if day else longer)


def addresses(typed: str) -> list[str]:
    """Return the URLs that a visitor may mean by this text; none if it is no address."""
    from searchkit import urls
    from searchkit.errors import UsageError

    try:
        return urls.spellings(typed)
    except UsageError:
        return []


def find_document(index: IndexView, typed: str) -> StoredDocument | None:
    if found := index.find([typed]):
        return found[typed]
    spellings = addresses(typed)
    found = index.find(spellings)
    return next((found[each] for each in spellings if each in found), None)


def linking_to(index: IndexView, typed: str) -> Condition:
    document = find_document(index, typed)
    if document is None:
        return Keyword("link", addresses(typed))
    return AllOf([Keyword("link", [document.url, *document.aliases()])], [Among([document.id])])


def _on_site(value: str) -> Condition:
    host, _, path = value.rpartition("://")[2].partition("/")
    if path:
        return AnyOf([_under(f"{host}/{path}"), _under(f"www.{host}/{path}")])
    host = host.lower().lstrip("*.")
    if not host.isascii():
        host = "".join(address.split("/")[2] for address in addresses(host)[:1])
    return Keyword("site", [host])


def _under(prefix: str) -> Condition:
    scheme = prefix.partition(":")[0].lower() if "://" in prefix else None
    meant = [each for each in addresses(prefix) if scheme in (None, each.partition(":")[0])]
    return AnyOf(map(Under, dict.fromkeys([prefix, *meant])))
