"""Cuts all addresses into ranges that have the same readers, by the prefixes in access.cnf.

That is done once for all users. Each user then takes one pass over the ranges.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Set
from functools import cache, lru_cache, partial

from searchkit.config.access import Access, Rule
from searchkit.index.conditions import Spans
from searchkit.readers import Protection, audience_of, protection_in


class Ranges:
    """The ranges among the addresses of pages that have one protection."""

    def __init__(self, access: Access, stored: str) -> None:
        self._audiences: dict[frozenset[Set[str]], int] = {frozenset(): 0}
        self._from: dict[str, int] = {}  # the audience from each address on, in order
        protection = protection_in(stored)
        starts = {start for rule in access.rules for start in starts_of(rule, protection)}
        around: list[tuple[str, int]] = []
        for start in sorted({protection.base, *starts}):
            self._leave(around, start)
            audience = audience_of(start, [stored], access)
            self._from[start] = self._audiences.setdefault(audience, len(self._audiences))
            around.append((start, self._from[start]))
        self._leave(around, "")

    def _leave(self, around: list[tuple[str, int]], start: str) -> None:
        """End the ranges that a start lies beyond. The one around each goes on from there."""
        while around and not start.startswith(prefix := around[-1][0]):
            around.pop()
            self._from[prefix[:-1] + chr(ord(prefix[-1]) + 1)] = around[-1][1] if around else 0

    def closed_to(self, names: Set[str]) -> Spans | None:
        is_closed = [any(map(names.isdisjoint, audience)) for audience in self._audiences]
        bounds, is_inside = [], False
        for address, audience in self._from.items():
            if is_closed[audience] != is_inside:
                bounds.append(address)
                is_inside = not is_inside
        return Spans(bounds) if bounds else None


@lru_cache(4)
def ranges_by_protection(access: Access) -> Callable[[str], Ranges]:
    return cache(partial(Ranges, access))


def starts_of(rule: Rule, protection: Protection) -> Iterator[str]:
    """Yield where a rule's prefixes start, among the addresses of pages with this protection."""
    for prefix in rule.prefixes:
        if prefix.startswith(protection.base):
            yield prefix
        for folder in protection.folders:
            if prefix.startswith(folder) or folder.startswith(prefix):
                yield protection.base + prefix[len(folder) :]
