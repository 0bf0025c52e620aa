"""Turns a parsed query, with its filters such as `site:`, into the condition that pages meet."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from math import nextafter

from searchkit.config.categories import docsets_named, read_categories
from searchkit.errors import QueryError, UsageError
from searchkit.index import schema
from searchkit.index.conditions import (
    AllOf,
    Among,
    AnyOf,
    Between,
    Condition,
    Holding,
    Keyword,
    Under,
)
from searchkit.index.documents import StoredDocument
from searchkit.index.view import IndexView
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import (
    SINCE,
    UNDER,
    UNTIL,
    Clause,
    Filter,
    Node,
    Words,
    wanted_words,
)
from searchkit.text import fields
from searchkit.text.languages import language_code

_EVER = float("inf")
_PERIOD = r"today|([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?"


class Matcher:
    def __init__(self, lexicon: Lexicon, fields: tuple[str, ...] = schema.DEFAULT) -> None:
        self.lexicon = lexicon
        self.fields = fields

    def condition(self, node: Node, optional: bool = False, against: bool = False) -> Condition:
        """`optional` lets a word match by any of its parts. `against` is true under a negation."""
        if isinstance(node, Words):
            return self._holding(node, optional and not against, against)
        if isinstance(node, Filter):
            return passing(self.lexicon.index, node)
        return self._clause(node, against)

    def _clause(self, clause: Clause, against: bool) -> Condition:
        needed = [self.condition(node, False, against) for node in clause.required]
        if clause.optional and not any(map(wanted_words, clause.required)):
            content_words = self._content_words(clause.optional)
            needed.append(AnyOf(self.condition(node, True, against) for node in content_words))
        forbidden = [self.condition(node, False, not against) for node in clause.forbidden]
        return AllOf(needed, forbidden) if needed or forbidden else AnyOf()

    def _content_words(self, nodes: list[Node]) -> list[Node]:
        """Return the optional nodes without stop words, unless those are all there is."""
        content_words = [n for n in nodes if not (isinstance(n, Words) and self.lexicon.is_stop(n))]
        return content_words or nodes

    def _holding(self, words: Words, loose: bool, against: bool) -> Condition:
        runs = self.lexicon.runs(words, loose and not words.fields)
        holding = Holding(runs, words.fields or self.fields)
        # The text of links to a page finds it by a plain word, and never excludes it.
        if words.fields or words.prefix or words.phrase or against or self.fields != schema.DEFAULT:
            return holding
        terms = [
            (key, run[0])
            for key, of_language in runs.items()
            for run in of_language
            if len(run) == 1
        ]
        return AnyOf([holding, self.lexicon.index.linked(terms)])


def passing(index: IndexView, wanted: Filter) -> Condition:
    name, value = wanted.name, wanted.value
    if wanted.likeness:  # without it, `related` may be a field of the site's own
        return Among(wanted.likeness)
    if name == "site":
        return _on_site(value)
    if name == UNDER:
        return _under(value)
    if name == "filetype":
        return Keyword(name, [value.lower().lstrip(".")])
    if name == "lang":
        return Keyword(name, [language_code(value)])
    if name == "cat":
        return Keyword("docset", map(str, docsets_named(read_categories(index.folder), value)))
    if name == "link":
        return linking_to(index, value)
    if name not in ("after", "before", SINCE, UNTIL):
        return _having(index, name, value)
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
        Clause(optional=[Filter(*value) for value in chosen if value[0] == name]) for name in names
    ]


def _having(index: IndexView, name: str, value: str) -> Condition:
    """Return the condition that a field of the page's own has this value, or one in this range."""
    as_text = Keyword("value", [fields.value_key(name, value)])
    low, dots, high = (bound.strip(" $€£¥₹") for bound in value.partition(".."))
    if name in index.date_fields() and (dots or re.fullmatch(_PERIOD, low.lower())):
        first, end = period_of(low)[0] if low else -_EVER, _EVER
        if high or not dots:
            end = period_of(high or low)[1]
        return Between(fields.date_key(name), first, end)
    if name.startswith("categor") and not index.select(as_text):  # it may name a lower level
        ending = fields.LEVEL + fields.value_key("", value)[1:]
        keys = (fields.value_key(name, path) for path in index.values_of(name))
        as_text = Keyword("value", [key for key in keys if key.endswith(ending)])
    least = fields.plain_number(low) if low else -_EVER
    most = (fields.plain_number(high) if high else _EVER) if dots else least
    if least is None or most is None or (dots and index.select(as_text)):  # as in `age:3..5`
        return as_text
    within = Between(fields.number_key(name), least, nextafter(most, _EVER))
    # The text `1.10` lies in a range, and yet is not `1.1`.
    is_number = Keyword("has", [fields.number_key(name)])
    return within if dots else AnyOf([as_text, AllOf([within, is_number])])


def period_of(date: str) -> tuple[float, float]:
    """Return the start and the end of a year, a month, a day or `today`, as UTC timestamps."""
    from calendar import isleap, monthrange

    if date.strip().lower() == "today":
        date = f"{datetime.now(UTC):%Y-%m-%d}"
    parts = re.fullmatch(_PERIOD, date.strip())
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

    try:
        return urls.spellings(typed)
    except UsageError:
        return []


def find_document(index: IndexView, typed: str) -> StoredDocument | None:
    if found := index.find([typed]):
        return found[typed]
    spellings = addresses(typed)
    found = index.find(spellings)
    return next((found[spelling] for spelling in spellings if spelling in found), None)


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
    meant = [
        address for address in addresses(prefix) if scheme in (None, address.partition(":")[0])
    ]
    return AnyOf(map(Under, dict.fromkeys([prefix, *meant])))


def holding_all(lexicon: Lexicon, query: Clause) -> Condition:
    """Return the condition that a page holds each optional word, or what stands in for it."""
    matcher, needed = Matcher(lexicon), list[Condition]()
    stand_ins = [node for node in query.optional if isinstance(node, Words) and node.stands_for]
    for node in query.optional:
        if node not in stand_ins and not (isinstance(node, Words) and lexicon.is_stop(node)):
            others = [other for other in stand_ins if node in other.stands_for]
            needed.append(AnyOf(map(matcher.condition, [node, *others])))
    return AllOf(needed)
