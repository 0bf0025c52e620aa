"""Finds the documents that pass a filter, such as `site:` or `after:`."""

from __future__ import annotations

import re

from searchkit.errors import QueryError
from searchkit.index import facets
from searchkit.index.documents import DocumentHeader
from searchkit.search.query.tree import Filter
from searchkit.text.languages import language_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from searchkit.index.interfaces import IndexReader, Matches

# Filters that only the web's options make.
UNDER, SINCE, UNTIL = "under", "since", "until"
_EVER = float("inf")


def passing(db: IndexReader, wanted: Filter) -> Matches:
    name, value = wanted.name, wanted.value
    if name == "site":
        return _on_site(db, value)
    if name == UNDER:
        return _under(db, value)
    if name == "filetype":
        return db.with_facet(facets.TYPE, [value.lower().lstrip(".")])
    if name == "lang":
        return db.with_facet(facets.LANGUAGE, [language_code(value)])
    if name == "cat":
        from searchkit.config.categories import docsets_named, read_categories

        docsets = docsets_named(read_categories(db.folder), value)
        return db.with_facet(facets.DOCSET, map(str, docsets))
    if name == "link":
        return linking_to(db, value)
    first, end = period_of(value)
    bounds = {
        "after": (first, _EVER),
        SINCE: (first, _EVER),
        "before": (-_EVER, first),
        UNTIL: (-_EVER, end),
    }
    return db.modified_between(*bounds[name])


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


def find_document(db: IndexReader, typed: str) -> DocumentHeader | None:
    if found := db.headers_of([typed]):
        return found[typed]
    spellings = addresses(typed)
    found = db.headers_of(spellings)
    return next((found[each] for each in spellings if each in found), None)


def linking_to(db: IndexReader, typed: str) -> Matches:
    header = find_document(db, typed)
    if header is None:
        return db.with_facet(facets.LINK, addresses(typed))
    return db.with_facet(facets.LINK, [header.url, *db.aliases_of(header.url)]) - {header.id}


def _on_site(db: IndexReader, value: str) -> Matches:
    host, _, path = value.rpartition("://")[2].partition("/")
    if path:
        return db.any_of([_under(db, f"{host}/{path}"), _under(db, f"www.{host}/{path}")])
    host = host.lower().lstrip("*.")
    if not host.isascii():
        host = "".join(address.split("/")[2] for address in addresses(host)[:1])
    return db.with_facet(facets.SITE, [host])


def _under(db: IndexReader, prefix: str) -> Matches:
    found = [db.under(prefix)]
    for address in addresses(prefix):
        if "://" not in prefix or address.partition(":")[0] == prefix.partition(":")[0].lower():
            found.append(db.under(address))
    return db.any_of(found)
