"""Parses the grammar that all configuration files share: `Key value …` lines and `{ }` blocks."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from searchkit.config import watch
from searchkit.errors import ConfigError

MANY = 10_000
DEEPEST = 32
LARGEST_FILE = 4 << 20

_TOKEN = r'\s*(?:(?://|#).*|"((?:[^"\\]|\\.)*)"|(\S+)|$)'
_ESCAPE = r"\\(x[0-9a-fA-F]{2}|.)"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "'": "'", "\\": "\\"}
_SIZE_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}


class Key:
    """The syntax of a key: an example, how many values it takes, and the keys of its block."""

    def __init__(
        self,
        example: str,
        least: int = 1,
        most: int = 0,
        block: Mapping[str, Key] | None = None,
        is_secret: bool = False,
    ) -> None:
        self.example = example
        self.least = least
        self.most = most or least
        self.block = block
        self.is_secret = is_secret  # no message may quote its line
        self.attribute = ""
        self.convert: Callable[[Statement], object] | None = None

    def sets(self, attribute: str, convert: Callable[[Statement], object]) -> Key:
        """Make this a setting for `apply_settings`."""
        self.attribute, self.convert = attribute, convert
        return self


class Statement:
    """A key with its values and its block. `place` is FILE:LINE.

    The methods convert a value (the first, or the one that `at` picks), and raise a ConfigError
    that names the place if it does not fit.
    """

    def __init__(self, key: str, values: list[str], place: str) -> None:
        self.key = key
        self.values = values
        self.place = place
        self.block: list[Statement] = []

    def __str__(self) -> str:
        return f"{self.key} {' '.join(self.values)} ({self.place})"

    def error(self, cause: str, cure: str = "") -> ConfigError:
        return ConfigError(f"{self.place}: {cause}", cure)

    def _needs(self, what: str, at: int = 0) -> ConfigError:
        return self.error(f"{self.key} needs {what}, not {self.values[at]!r}")

    def switch(self) -> bool:
        word = self.values[0].lower()
        if word not in ("yes", "on", "true", "no", "off", "false"):
            raise self._needs("yes or no")
        return word in ("yes", "on", "true")

    def choice(self, choices: Iterable[str], at: int = 0) -> str:
        if self.values[at].lower() not in choices:
            raise self._needs(" or ".join(choices), at)
        return self.values[at].lower()

    def number(self, least: float = 0, most: float = 1e12, at: int = 0) -> float:
        if not re.fullmatch(r"[0-9]{1,15}(\.[0-9]*)?|\.[0-9]+", self.values[at]):
            raise self._needs("a number such as 10 or 0.5", at)
        if not least <= float(self.values[at]) <= most:
            bound = f"at least {least:g}" if most == 1e12 else f"{least:g} to {most:g}"
            raise self._needs(bound, at)
        return float(self.values[at])

    def whole(self, least: int = 0, most: float = 1e12, at: int = 0) -> int:
        if not (self.values[at].isascii() and self.values[at].isdigit()):
            raise self._needs("a whole number, in digits only", at)
        return int(self.number(least, most, at))

    def size(self) -> int:
        size = re.fullmatch(r"([1-9][0-9]{0,11})([kmg]?)(?:i?b)?", "".join(self.values).lower())
        if not size:
            raise self._needs("a size such as 500000, 512K or 16M")
        return int(size[1]) * _SIZE_UNITS[size[2]]

    def pattern(self) -> re.Pattern[str]:
        try:
            return re.compile(self.values[0], re.IGNORECASE)
        except (re.error, OverflowError, RecursionError) as error:
            cure = "for any text write .*" if self.values[0].startswith("*") else "correct it"
            raise self.error(
                f"{self.values[0]!r} is not a regular expression ({error})", cure
            ) from None

    def path(self, at: int = 0) -> str:
        """Return a value as a path. A relative one starts at the folder of this file."""
        folder = os.path.dirname(self.place.rpartition(":")[0])
        return os.path.join(folder, os.path.expanduser(self.values[at].replace("\0", "")))


def read_config(path: str, keys: Mapping[str, Key]) -> list[Statement]:
    """Return the statements of a file, with its Includes expanded; none if it does not exist."""
    watch(path)
    if not os.path.lexists(path):
        return []
    return parse_config(path, read_text(path), keys)


def apply_settings(config: object, statements: list[Statement], keys: Mapping[str, Key]) -> None:
    """Give each setting's value to its attribute. A list or a dict is added to what is there."""
    for statement in statements:
        if (key := keys[statement.key]).convert:
            value = key.convert(statement)
            if isinstance(value, list):
                getattr(config, key.attribute).extend(value)
            elif isinstance(value, dict):
                getattr(config, key.attribute).update(value)
            else:
                setattr(config, key.attribute, value)


def count(attribute: str, least: int = 1, most: float = 1e12) -> Key:
    return Key("100").sets(attribute, lambda statement: statement.whole(least, most))


def amount(attribute: str, least: float = 0, most: float = 86_400) -> Key:
    return Key("10").sets(attribute, lambda statement: statement.number(least, most))


def size(attribute: str) -> Key:
    return Key("16M", 1, 2).sets(attribute, Statement.size)


def files_of(path: str, keys: Mapping[str, Key], naming_key: str = "") -> list[str]:
    """Return a file, if it exists, with those that it includes or names by one key."""
    try:
        statements = read_config(path, keys)
    except ConfigError:
        statements = []
    named = [statement.place.rpartition(":")[0] for statement in statements]
    named += [statement.path() for statement in statements if statement.key == naming_key]
    return list(filter(os.path.exists, {path, *named}))


def read_text(source: str | int, named_at: str = "") -> str:
    """Return the text of a UTF-8 file, with or without a byte order mark.

    `source` is a path or a file descriptor. `named_at` is the FILE:LINE that refers to it, for
    error messages.
    """
    path = source if isinstance(source, str) else "the input"
    prefix = f"{named_at}: " if named_at else ""
    watch(path)
    try:
        with open(source, encoding="utf-8-sig", closefd=path is source) as file:
            text = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise ConfigError(
            f"{prefix}cannot read {path}: {error.strerror}", "check its name and permissions"
        ) from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ConfigError(f"{prefix}{path} is not UTF-8 text", "save it as UTF-8")
    if len(text) > LARGEST_FILE:
        raise ConfigError(
            f"{prefix}{path} is larger than the limit of {LARGEST_FILE >> 20} MiB", "split it"
        )
    return text


def parse_config(
    path: str, text: str, keys: Mapping[str, Key], read: Callable[[str, str], str] = read_text
) -> list[Statement]:
    """`read` returns the text of an included file."""
    return _Parser(path, text, (os.path.realpath(path),), read).statements(keys, None, 0)


def nearest(word: str, known: Iterable[str]) -> str:
    """Return the known name that is most like `word`."""
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in known}
    return by_lower[get_close_matches(word.lower()[:80], by_lower, 1, 0)[0]]


class _Token:
    def __init__(self, text: str, quoted: bool, line: int) -> None:
        self.text = text
        self.quoted = quoted
        self.line = line
        self.brace = text if not quoted and text in ("{", "}") else ""


def _tokens(path: str, text: str) -> Iterator[_Token]:
    for number, line in enumerate(text.split("\n"), 1):
        for match in re.finditer(_TOKEN, line.strip()):
            quoted, word = match.groups()
            if quoted is not None:
                yield _Token(re.sub(_ESCAPE, _unescape, quoted), True, number)
            elif word and word[0] == '"':
                raise ConfigError(f"{path}:{number}: the quotation mark is not closed", 'add a "')
            elif word and word[0] in "“”„":
                raise ConfigError(f"{path}:{number}: the quotation mark is curly", 'write it as "')
            elif word:
                yield from (_Token(piece, False, number) for piece in _split_braces(word))


def _split_braces(word: str) -> list[str]:
    """Split off the braces that touch a word, but not those of a pattern such as `a{2}`."""
    if word == "{}":
        return ["{", "}"]
    core = word.removeprefix("{")
    opens_after = core.endswith("{")
    core = core.removesuffix("{")
    closing = min(len(core) - len(core.rstrip("}")), max(core.count("}") - core.count("{"), 0))
    pieces = [core[: len(core) - closing], *["}"] * closing]
    if word.startswith("{"):
        pieces.insert(0, "{")
    if opens_after:
        pieces.append("{")
    return list(filter(None, pieces))


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) == 3 else _ESCAPES.get(code, escape[0])


class _Parser:
    def __init__(
        self, path: str, text: str, including: tuple[str, ...], read: Callable[[str, str], str]
    ) -> None:
        self.path = path
        self.read = read
        self.including = including
        self.tokens = list(_tokens(path, text))[::-1]

    def statements(
        self, keys: Mapping[str, Key], opener: Statement | None, depth: int
    ) -> list[Statement]:
        usable = {**keys, "Include": Key("FILE")}
        names = {name.lower(): name for name in usable}
        found: list[Statement] = []
        while self.tokens:
            token = self.tokens.pop()
            place = f"{self.path}:{token.line}"
            if token.brace == "}" and opener:
                return found
            if token.brace:
                raise ConfigError(f"{place}: this {token.brace} belongs to no block", "remove it")
            name = names.get(token.text.lower())
            if (
                name is None
                and found
                and usable[found[-1].key].is_secret
                and token.text[:4].lower() not in {name[:4] for name in names}
            ):
                raise ConfigError(
                    f"{place}: this is no key", "write a secret on its key's line, in quotes"
                )
            if name is None:
                raise ConfigError(
                    f"{place}: {token.text[:80]!r} is no key here",
                    f"the nearest is {nearest(token.text, usable)}",
                )
            statement = Statement(name, self._values(token.line, usable[name], names), place)
            self._finish(statement, usable[name], token.line, names, depth)
            found += self._included(statement, keys, depth) if name == "Include" else [statement]
        if opener:
            raise opener.error(f"the block of this {opener.key} is not closed", "add a }")
        return found

    def _on_line(self, line: int) -> _Token | None:
        token = self.tokens[-1] if self.tokens else None
        return token if token and token.line == line and not token.brace else None

    def _values(self, line: int, key: Key, names: Mapping[str, str]) -> list[str]:
        """Take a key's values from the rest of its line.

        Statements may share a line: the next key ends this one, once it has enough values.
        """
        values: list[str] = []
        while len(values) < key.most and (token := self._on_line(line)):
            is_key = not token.quoted and token.text.lower() in names
            if is_key and len(values) >= key.least and key.most != MANY:
                break
            values.append(self.tokens.pop().text)
        return values

    def _finish(
        self, statement: Statement, key: Key, line: int, names: Mapping[str, str], depth: int
    ) -> None:
        """Check the number of values, and parse the statement's block if it has one."""
        extra = self._on_line(line)
        if len(statement.values) < key.least or (extra and extra.text.lower() not in names):
            surplus = "there" if key.is_secret or not extra else repr(extra.text[:80])
            problem = f"{surplus} is one value too many" if extra else "a value is missing"
            raise statement.error(problem, f"write it like: {statement.key} {key.example}")
        if self.tokens and self.tokens[-1].brace == "{":
            self.tokens.pop()
            if key.block is None:
                raise statement.error(f"{statement.key} takes no block", "remove the braces")
            if depth >= DEEPEST:
                raise statement.error(
                    f"blocks nest deeper than the limit of {DEEPEST}", "flatten them"
                )
            statement.block = self.statements(key.block, statement, depth + 1)

    def _included(self, include: Statement, keys: Mapping[str, Key], depth: int) -> list[Statement]:
        path = include.path()
        real = os.path.realpath(path)
        if real in self.including or depth >= DEEPEST:
            raise include.error(f"{path} includes itself", "remove this Include")
        parser = _Parser(path, self.read(path, include.place), (*self.including, real), self.read)
        return parser.statements(keys, None, depth + 1)
