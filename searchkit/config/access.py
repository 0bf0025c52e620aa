"""Reads access.cnf, which says who may find which pages."""

from __future__ import annotations

import os
import re
from bisect import bisect
from collections.abc import Iterable
from itertools import pairwise
from unicodedata import normalize
from urllib.parse import quote

from searchkit.config import checksum, until_changed, watch
from searchkit.config.grammar import MANY, Key, Statement, files_of, parse_config, read_text
from searchkit.errors import ConfigError, UsageError
from searchkit.layout import IndexFolder

KEYS = {
    "Group": Key("hr clerk manager", 1, MANY),
    "GroupFile": Key("groups"),
    "Public": Key("https://example.org/news/"),
    "Restrict": Key("https://example.org/hr/ @hr director", 2, MANY),
}
EVERYONE = "*"
SIGNED_IN = "\0signed in"  # which no file or header can write
# Such an address is in its normal form, which saves a CGI search the import of a URL parser.
_PLAIN_URL = r"https?://(?:[a-z][a-z0-9-]*\.)*[a-z][a-z0-9-]*(?::[1-9]\d{3,4})?(?:/[\w-]+)*/"


def _composed(name: str) -> str:
    """Some systems save an accent apart from its letter."""
    return normalize("NFC", name)


class Rule:
    """A `Restrict` or a `Public`."""

    def __init__(self, statement: Statement, readers: Iterable[str]) -> None:
        self.statement = statement
        self.prefixes = _prefixes(statement)  # the spellings of one
        self.readers = frozenset(readers)  # users, @groups, or EVERYONE
        self.closes = EVERYONE not in self.readers

    def __str__(self) -> str:
        return f"{self.statement.key} {self.statement.values[0]}"

    def is_absent_path(self) -> bool:
        """Return True for a path that this user cannot see, which may be meant as part of a URL."""
        typed = self.statement.values[0]
        return typed.startswith("/") and not os.path.exists(typed)

    def not_an_address(self) -> ConfigError:
        return _not_an_address(self.statement)


class Access:
    def __init__(self, rules: list[Rule], groups: dict[str, set[str]]) -> None:
        self.rules = rules
        self.groups = groups  # by user
        self.readers = {name for rule in rules for name in rule.readers}
        self._numbers: dict[str, list[int]] = {"": []}  # of the rules with each prefix
        for number, rule in enumerate(rules):
            for prefix in rule.prefixes:
                self._numbers.setdefault(prefix, []).append(number)
        self._prefixes = sorted(self._numbers)
        self._outer: dict[str, str] = {}  # the longest other prefix that each starts with
        for before, prefix in pairwise(self._prefixes):
            self._outer[prefix] = self._outward(before, prefix)
        # A text that changes whenever the readers of some address do.
        self.signature = "\n".join(
            "\t".join([*rule.prefixes, *sorted(rule.readers)]) for rule in rules
        )
        self.checksum = checksum(self.signature)

    def names_of(self, user: str, groups: Iterable[str] = ()) -> frozenset[str]:
        """Return all that a user goes by in a list of readers. `groups` come from a proxy."""
        if not user or user.startswith("@"):
            return frozenset([EVERYONE])
        groups = (*self.groups.get(_composed(user), ()), *groups)
        names = [EVERYONE, SIGNED_IN, user, *(f"@{group}" for group in groups)]
        return frozenset(map(_composed, names))

    def rules_fitting(self, address: str) -> list[Rule]:
        """Return them in the order of the file. There may be thousands that do not fit."""
        numbers = []
        prefix = self._outward(self._prefixes[bisect(self._prefixes, address) - 1], address)
        while prefix:
            numbers += self._numbers[prefix]
            prefix = self._outer[prefix]
        return [self.rules[number] for number in sorted(numbers)]

    def _outward(self, prefix: str, address: str) -> str:
        """Take the last prefix that sorts before an address, and return the longest that fits."""
        while not address.startswith(prefix):
            prefix = self._outer[prefix]
        return prefix

    def rule_for(self, address: str) -> Rule | None:
        return next(iter(self.rules_fitting(address)), None) if self.rules else None


@until_changed
def read_access(folder: IndexFolder) -> Access:
    path = folder.file("access.cnf")
    watch(path)
    rules: list[Rule] = []
    groups: dict[str, set[str]] = {}
    if not os.path.lexists(path):
        return Access(rules, groups)
    for statement in parse_config(path, _whole_text(path), KEYS, _whole_text):
        first, *rest = statement.values
        names = [_composed(name.strip(",")) for name in rest if name.strip(",")]
        if any('"' in name for name in names):
            raise statement.error(
                "a name has a quotation mark in it", 'write all of it in quotes: "@Domain Users"'
            )
        if statement.key in ("Restrict", "Public"):
            rules.append(Rule(statement, names if rest else [EVERYONE]))
        elif statement.key == "GroupFile":
            _add_group_file(groups, statement)
        elif any(name.startswith("@") for name in names):
            raise statement.error("a Group holds users, and no other group", "list them by name")
        else:
            for user in names:
                groups.setdefault(user, set()).add(first.lstrip("@").rstrip(":"))
    return Access(rules, groups)


def _whole_text(path: str, named_at: str = "") -> str:
    if text := read_text(path, named_at):
        return text
    raise ConfigError(
        f"{path} is empty, as a failed save leaves it",
        "write its rules again; to have none, write a comment in it",
    )


def access_files(folder: IndexFolder) -> list[str]:
    """Return access.cnf, if there is one, with the files that it names."""
    return files_of(folder.file("access.cnf"), KEYS, "GroupFile")


def _add_group_file(groups: dict[str, set[str]], statement: Statement) -> None:
    lines = read_text(statement.path(), statement.place).split("\n")
    for number, line in enumerate(map(str.strip, lines), 1):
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


def _prefixes(statement: Statement) -> tuple[str, ...]:
    """Return the prefix under both schemes, and as a site may escape it, as with `%3A`."""
    url = statement.values[0]
    if "*" in url:
        raise statement.error(
            f"{statement.key} takes the start of addresses, and no pattern", "remove the *"
        )
    if url.startswith("/"):
        watch(url, os.path.realpath)  # it means another folder once a link has changed
        meant = (path.rstrip("/") for path in (os.path.normpath(url), os.path.realpath(url)))
        return tuple(
            dict.fromkeys(_of_path(path + ("/" if url.endswith("/") else "")) for path in meant)
        )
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
    return tuple(dict.fromkeys(f"{scheme}//{host}/{path}" for scheme in schemes for path in paths))


def _of_path(path: str) -> str:
    from searchkit import urls

    return urls.of_file("file://", os.fsencode(path))


def _normal(statement: Statement) -> str:
    from searchkit import urls

    try:
        return urls.from_typed(statement.values[0])
    except UsageError:
        raise _not_an_address(statement) from None


def _not_an_address(statement: Statement) -> ConfigError:
    return statement.error(
        f"{statement.values[0]!r} is neither a whole address nor a folder here",
        f"write it like: {statement.key} {KEYS[statement.key].example}",
    )
