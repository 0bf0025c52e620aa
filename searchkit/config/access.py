"""Reads access.cnf, which says who may find which pages. Every search reads it anew."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from unicodedata import normalize
from urllib.parse import quote

from searchkit.config.grammar import MANY, Key, Statement, parse_config, read_config, read_text
from searchkit.errors import ConfigError, UsageError
from searchkit.layout import IndexFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

KEYS = {
    "Group": Key("hr clerk manager", 1, MANY),
    "GroupFile": Key("groups"),
    "Restrict": Key("https://example.org/hr/ @hr director", 2, MANY),
}
EVERYONE = "*"
# Such an address is in its normal form, which saves a CGI search the import of a URL parser.
_PLAIN_URL = r"https?://(?:[a-z][a-z0-9-]*\.)*[a-z][a-z0-9-]*(?::[1-9]\d{3,4})?(?:/[\w-]+)*/"


def _composed(name: str) -> str:
    """Some systems save an accent apart from its letter."""
    return normalize("NFC", name)


class Restriction:
    def __init__(self, prefixes: tuple[str, ...], readers: frozenset[str], place: str) -> None:
        self.prefixes = prefixes  # the spellings of one
        self.readers = readers  # users, @groups, or EVERYONE
        self.place = place


class Access:
    def __init__(self, restrictions: list[Restriction], groups: dict[str, set[str]]) -> None:
        self.restrictions = restrictions
        self.groups = groups  # by user

    def names_of(self, user: str, groups: Iterable[str] = ()) -> frozenset[str]:
        """Return all that a user goes by in a list of readers. `groups` come from a proxy."""
        if not user or user.startswith("@"):
            return frozenset([EVERYONE])
        groups = (*self.groups.get(_composed(user), ()), *groups)
        return frozenset(map(_composed, [EVERYONE, user, *(f"@{each}" for each in groups)]))

    def restriction_of(self, url: str) -> Restriction | None:
        return next((each for each in self.restrictions if url.startswith(each.prefixes)), None)

    def audience_of(self, url: str) -> str:
        """Return a text that is the same for addresses with the same readers; empty if open."""
        found = self.restriction_of(url)
        return "" if found is None or EVERYONE in found.readers else " ".join(sorted(found.readers))

    def signature(self) -> str:
        """Return a text that changes whenever the audience of some address does."""
        return "\n".join(
            " ".join([each.prefixes[0], *sorted(each.readers)]) for each in self.restrictions
        )


def read_access(folder: IndexFolder) -> Access:
    path = folder.file("access.cnf")
    if not os.path.lexists(path):
        return Access([], {})
    text = read_text(path)
    parse = _parsed.__wrapped__ if "include" in text.lower() else _parsed
    access, files = parse(path, text)
    if not files:
        return access
    texts = tuple((each, read_text(each.path(), each.place)) for each in files)
    return _with_group_files(access, texts)


def access_files(folder: IndexFolder) -> list[str]:
    """Return access.cnf, if there is one, with the files that it names."""
    path = folder.file("access.cnf")
    try:
        statements = read_config(path, KEYS)
    except ConfigError:
        statements = []
    named = [each.place.rpartition(":")[0] for each in statements]
    named += [each.path() for each in statements if each.key == "GroupFile"]
    return list(filter(os.path.exists, {path, *named}))


@lru_cache(8)
def _parsed(path: str, text: str) -> tuple[Access, list[Statement]]:
    access, files = Access([], {}), []
    for statement in parse_config(path, text, KEYS):
        first, *rest = statement.values
        names = [_composed(name.strip(",")) for name in rest if name.strip(",")]
        if statement.key == "Restrict":
            access.restrictions.append(
                Restriction(_prefixes(statement), frozenset(names), statement.place)
            )
        elif statement.key == "GroupFile":
            files.append(statement)
        elif any(name.startswith("@") for name in names):
            raise statement.error("a Group holds users, and no other group", "list them by name")
        else:
            for user in names:
                access.groups.setdefault(user, set()).add(first.lstrip("@").rstrip(":"))
    return access, files


@lru_cache(8)
def _with_group_files(access: Access, texts: tuple[tuple[Statement, str], ...]) -> Access:
    groups = {user: set(own) for user, own in access.groups.items()}
    for statement, text in texts:
        for number, line in enumerate(map(str.strip, text.split("\n")), 1):
            group, colon, members = line.partition(":")
            if line[:1] in ("", "#"):
                continue
            if not colon:
                raise statement.error(
                    f"line {number} of {statement.path()} has no colon",
                    "write it like: hr: clerk manager",
                )
            for quoted, plain in re.findall(r'"([^"]*)"|(\S+)', members):
                groups.setdefault(_composed(quoted or plain), set()).add(group.strip())
    return Access(access.restrictions, groups)


def _prefixes(statement: Statement) -> tuple[str, ...]:
    """Return the prefix under both schemes, and as a site may escape it, as with `%3A`."""
    url = statement.values[0]
    if not re.fullmatch(_PLAIN_URL, url, re.ASCII):
        url = _normal(statement)
    scheme, _, host, path = url.split("/", 3)
    path, mark, query = path.partition("?")
    paths = (
        path + mark + query,
        quote(path, "/%") + mark + quote(query, "/%&=+"),
        path + mark + quote(query, "%&=+"),
    )
    schemes = [scheme] if scheme == "file:" else [scheme, "http:", "https:"]
    return tuple(dict.fromkeys(f"{each}//{host}/{own}" for each in schemes for own in paths))


def _normal(statement: Statement) -> str:
    from searchkit import urls

    typed = statement.values[0]
    if "*" in typed:
        raise statement.error(
            "Restrict takes the start of addresses, and no pattern", "remove the *"
        )
    if typed.startswith("/") and os.path.exists(typed):
        return urls.of_file("file://", os.fsencode(typed))
    try:
        if typed.startswith("/"):
            raise UsageError("it has no host")
        return urls.from_typed(typed)
    except UsageError:
        raise statement.error(
            f"{typed!r} is neither a whole address nor a folder here",
            f"write it like: Restrict {KEYS['Restrict'].example}",
        ) from None
