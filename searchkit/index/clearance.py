"""Works out which published pages one user may not read, as conditions on the index.

A page's keyword `protection` holds its `Protection`, after a sign that tells whether that closes
the page by itself. Most pages share theirs with many others, and are judged together, by the ranges
of addresses that access.cnf marks out. The others have their own address in it, after a tab.
A page that is another in a different form also has the keywords of that one, with its address.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from searchkit.config.access import SIGNED_IN, Access
from searchkit.index import schema
from searchkit.index.conditions import AllOf, AnyOf, At, Condition, Keyword, Under
from searchkit.index.ranges import ranges_by_protection, starts_of
from searchkit.readers import Protection, limits_on, protection_in

CLOSING, PLAIN = "!", "="
LONGEST_VALUE = 8_000  # OpenSearch drops a longer keyword


def protection_values(
    url: str, read_under: Protection, latest: Protection, readers: Mapping[str, Sequence[str]]
) -> list[str]:
    """Return a page's keywords. The `readers` that its indexed version names have their own."""
    if latest.readers == readers and readers:
        latest = latest.changed(readers={})
    protections = {
        protection.dumps(): protection for protection in (read_under, latest) if protection.dumps()
    }.values()
    return [
        value_of(
            protection,
            url if protection.target or protection.redirects or protection.readers else "",
        )
        for protection in protections
    ]


def value_of(protection: Protection, url: str) -> str:
    """Return the keyword for a protection, which is judged at `url` if that is given."""
    value = (CLOSING if protection.closes_by_itself() else PLAIN) + protection.dumps()
    value += f"\t{url}" if url else ""
    return value if len(value) <= LONGEST_VALUE else CLOSING + Protection(private=True).dumps()


class Clearance:
    """What one user may read; "" is a visitor with no login."""

    def __init__(self, access: Access, user: str, groups: Iterable[str] = ()) -> None:
        self.access = access
        self.names = access.names_of(user, groups)
        self.is_signed_in = SIGNED_IN in self.names

    def key(self, pages_close_themselves: bool) -> tuple[str, ...]:
        """Return what is the same for users who may read the same pages."""
        relevant = self.names if pages_close_themselves else self.names & self.access.readers
        return self.access.checksum, *sorted(relevant)

    def allows(self, url: str, protections: Iterable[str] = ("",)) -> bool:
        return all(self._allows(url, protection_in(protection)) for protection in protections)

    def _allows(self, url: str, protection: Protection) -> bool:
        limits = limits_on(url, protection, self.access)
        return not any(self.names.isdisjoint(limit.readers) for limit in limits)

    def forbidden(
        self, values: Iterable[str], changed: Mapping[str, list[str]], pages_name_readers: bool
    ) -> list[Condition]:
        """`values` are the index's protections, and `changed` those that are newer, by address."""
        ranges_of = ranges_by_protection(self.access)
        closed_by_rules = ranges_of("").closed_to(self.names)
        found: list[Condition] = [closed_by_rules] if closed_by_rules else []
        denied = []
        for value in values:
            stored, _, url = value[1:].partition("\t")
            if url:
                if not self.allows(url, [stored, *changed.get(url, ())]):
                    denied.append(value)
            elif spans := ranges_of(stored).closed_to(self.names):
                found.append(AllOf([Keyword("protection", [value]), spans]))
        if denied:
            found.append(Keyword("protection", denied))
        if closed := [url for url, readers in changed.items() if not self.allows(url, readers)]:
            found.append(At(closed))
        for place in schema.READER_LISTS if pages_name_readers else ():
            named = Keyword("readers", (f"{place} {name}" for name in self.names))
            found.append(AllOf([Keyword("readers", [place])], [named]))
        return found

    def check_paths(self, values: Iterable[str], has_pages: Callable[[Condition], bool]) -> None:
        """Raise for a rule whose path fits no page, if this machine cannot follow that path."""
        for rule in self.access.rules:
            if rule.prefixes[0].startswith("file:") and rule.is_absent_path():
                folders = (protection_in(value[1:]) for value in values if "\t" not in value)
                starts = {
                    *rule.prefixes,
                    *(start for folder in folders for start in starts_of(rule, folder)),
                }
                if not has_pages(AnyOf(map(Under, starts))):
                    raise rule.not_an_address()
