"""Decides who may find a page, from access.cnf and from all that the crawl knows of the page.

Searches, `why`, the folding of copies and a crawl's closing report all ask `limits_on`.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import lru_cache

from searchkit.config.access import EVERYONE, SIGNED_IN, Access, Rule
from searchkit.lazy import Any


class Protection:
    """How a page's source guards it. It is never changed, so that one can serve many pages."""

    _FIELDS = ("credentials", "private", "base", "folders", "target", "redirects", "readers")
    _stored: str | None = None

    def __init__(
        self,
        credentials: bool = False,
        private: bool = False,
        base: str = "",
        folders: Sequence[str] = (),
        target: str = "",
        redirects: Sequence[Mapping[str, bool]] = (),
        readers: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.credentials = credentials  # it was fetched with some
        self.private = private  # fewer may read its file than the start folder
        self.base = base  # the address of that folder
        self.folders = folders  # its `file:` addresses, as typed and with links resolved
        self.target = target  # the address of the file that it is a symbolic link to
        # The chains of addresses that redirect to it, each with whether it took credentials.
        # There are none if it is also reached directly, and without credentials.
        self.redirects = redirects
        self.readers = readers or {}  # those that it names itself, by where it does

    def changed(self, **changes: Any) -> Protection:
        known = {name: getattr(self, name) for name in self._FIELDS}
        is_same = all(
            known[name] == new or not (known[name] or new) for name, new in changes.items()
        )
        return self if is_same else Protection(**known | changes)

    def dumps(self) -> str:
        """Return the stored form, which is empty for a page that nothing guards."""
        if self._stored is None:
            known = {name: value for name in self._FIELDS if (value := getattr(self, name))}
            self._stored = json.dumps(known, sort_keys=True, separators=(",", ":")) if known else ""
        return self._stored

    def addresses(self, url: str) -> list[str]:
        """Return an address, and the paths on disk that it stands for."""
        paths = self.folders if url.startswith(self.base) else ()
        return [url, *(path + url[len(self.base) :] for path in paths)]

    def all_addresses(self, url: str) -> list[str]:
        target = self.addresses(self.target) if self.target else []
        return [*self.addresses(url), *target, *(hop for way in self.redirects for hop in way)]

    def closes_by_itself(self) -> bool:
        """Return True if some may not find the page even where access.cnf has no rule."""
        has_login = self.credentials or any(any(way.values()) for way in self.redirects)
        return has_login or self.private or bool(self.readers)


@lru_cache(1024)
def protection_in(stored: str) -> Protection:
    return Protection(**json.loads(stored or "{}"))


class Limit:
    """A list of users and @groups that a reader must be in, and where that is laid down."""

    def __init__(self, readers: Iterable[str], origin: str) -> None:
        self.readers = frozenset(readers)
        self.origin = origin

    def __str__(self) -> str:
        names = (f'"{name}"' if " " in name else name for name in sorted(self.readers))
        who = "any signed-in user" if SIGNED_IN in self.readers else " ".join(names)
        return f"{who or 'nobody but the shell'} ({self.origin})"


# The defaults, for a page that no rule fits.
BEHIND_LOGIN = Limit([SIGNED_IN], "it was fetched with credentials")
PRIVATE_FILE = Limit([], "fewer may read its file than the start folder")


def limits_on(url: str, protection: Protection, access: Access) -> list[Limit]:
    """Return the lists that a user must be in, all of them, to find a page. None if it is open."""
    default = [BEHIND_LOGIN] if protection.credentials else []
    if protection.private:
        default = [PRIVATE_FILE]
    own_rules = _rules_for(protection.addresses(url), access)
    limits = _limits_of(own_rules, default)
    if protection.target:
        limits += _limits_of(_rules_for(protection.addresses(protection.target), access), default)
    ways = [
        [
            limit
            for hop, has_login in way.items()
            for limit in _limits_of(
                _rules_for([hop], access), [BEHIND_LOGIN] if has_login and not own_rules else []
            )
        ]
        for way in protection.redirects
    ]
    # One way that nothing closes gives the page to all, unless that still takes credentials.
    if protection.credentials or all(ways):
        limits += [limit for way in ways for limit in way]
    named = (Limit(names, f"its {place}") for place, names in protection.readers.items())
    return limits + [reader for reader in named if EVERYONE not in reader.readers]


def _rules_for(addresses: list[str], access: Access) -> list[Rule]:
    return list(dict.fromkeys(filter(None, map(access.rule_for, addresses))))


def _limits_of(rules: list[Rule], default: list[Limit]) -> list[Limit]:
    closing = (rule for rule in rules if rule.closes)
    return [Limit(rule.readers, rule.statement.place) for rule in closing] if rules else [*default]


def audience_of(url: str, protections: Iterable[str], access: Access) -> frozenset[Set[str]]:
    """Return what is the same for pages with the same readers. It is empty for an open page."""
    stored = map(protection_in, protections)
    return frozenset(limit.readers for known in stored for limit in limits_on(url, known, access))
