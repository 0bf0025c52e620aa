"""Reads, checks and renders templates.

The language has no logic: the program chooses and repeats templates by name.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from urllib.parse import quote_plus

from searchkit.config.grammar import DEEPEST, nearest, read_text
from searchkit.core.markup import Filler
from searchkit.errors import ConfigError

FIELD = "f_"  # and then the name of one of a result's fields
LONGEST_PAGE = 64 << 20
_PHRASE = re.compile(r"\$(?:\$|_\[([^]]+)\])")
_PLACE = re.compile(
    r"\$(?:\$|\{(\w+)\}|([A-Za-z_]\w*))(?:(?<=[\w}]):(?:([aAuU])\b|([cCsS])\(([^)\n]*)\)))?",
    re.ASCII,
)


class Templates(Filler):
    """A set of named templates, in which those read later override earlier ones."""

    def __init__(
        self, texts: Mapping[str, str] | None = None, translate: Callable[[str], str] = str
    ) -> None:
        """`translate` takes each phrase that is written as `$_[phrase]`."""
        super().__init__(dict(texts or {}), _compiled, _formatted)
        self.translate = translate
        self.origins: dict[str, tuple[str, int]] = {}  # the file and line of each that was read

    def read(self, path: str, named_at: str = "", depth: int = 0) -> None:
        lines = enumerate(read_text(path, named_at).split("\n"), 1)
        for number, line in lines:
            if not (words := line.replace("{", " { ").split()):
                continue
            place, key = f"{path}:{number}", words[0].lower()
            if key in ("template", "itemplate") and words[2:] == ["{"]:
                body = _body(lines, _indent(line), place)
                if "$_[" in body:
                    body = _PHRASE.sub(lambda found: self.translate(found[1] or found[0]), body)
                self.texts[words[1]] = body.removesuffix("\n") if key == "itemplate" else body
                self.origins[words[1]] = (path, number + 1)
            elif key == "include" and len(words) > 1 and words[1] != "{":
                if depth >= DEEPEST // 4:
                    raise ConfigError(f"{place}: this file includes itself", "remove the Include")
                name = line.split(None, 1)[1].strip().strip('"')
                self.read(os.path.join(os.path.dirname(path), name), place, depth + 1)
            elif not key.startswith(("#", "//")):
                raise ConfigError(
                    f"{place}: expected `Template NAME {{`, `iTemplate NAME {{` or `Include FILE`",
                    "put other text inside a template",
                )

    def check(self, variables: Collection[str]) -> None:
        """Raise a ConfigError for a mistake in a template that was read, before it is rendered."""
        for name, (path, first_line) in self.origins.items():
            text = self.texts[name]
            for match in _PLACE.finditer(text):
                used = match[1] or match[2]
                known = (
                    ["T" + text for text in self.texts] if used and used[0] == "T" else variables
                )
                if used and used not in known and not used.startswith(FIELD):
                    line = first_line + text.count("\n", 0, match.start())
                    raise ConfigError(
                        f"{path}:{line}: ${used} is unknown",
                        f"the nearest is ${nearest(used, known)}, and $$ writes a dollar sign",
                    )
        sizes: dict[str, int] = {}
        for name in self.origins:
            self._size(name, (), sizes)

    def _size(self, name: str, outer: tuple[str, ...], sizes: dict[str, int]) -> int:
        """Return a template's length with those nested in it; raise if it loops or is too long."""
        if name not in sizes:
            places = [self.origins[part] for part in (name, *outer) if part in self.origins]
            where = "{}:{}".format(*places[0])
            if name in outer or len(outer) > DEEPEST:
                raise ConfigError(
                    f"{where}: the template {name} nests in itself, or too deeply",
                    "remove a $T from it",
                )
            used = (match[1] or match[2] or "" for match in _PLACE.finditer(self.texts[name]))
            inner = [name[1:] for name in used if name[:1] == "T" and name[1:] in self.texts]
            sizes[name] = len(self.texts[name]) + sum(
                self._size(part, (*outer, name), sizes) for part in inner
            )
            if sizes[name] > LONGEST_PAGE:
                raise ConfigError(
                    f"{where}: the template {name} grows past {LONGEST_PAGE >> 20} MiB",
                    "nest fewer templates in it",
                )
        return sizes[name]


@lru_cache(1_000)
def _compiled(text: str) -> tuple[str, list[tuple[str, str, str, str]]]:
    """Return the text before the first variable, and each variable with the text after it.

    A variable is its name, its suffix's letter, and what stands in the suffix's brackets.
    """
    first, *rest = _PLACE.split(text)
    groups = (rest[at : at + 6] for at in range(0, len(rest), 6))
    return first, [(g[0] or g[1] or "$", (g[2] or g[3] or "").lower(), g[4], g[5]) for g in groups]


def _formatted(name: str, value: str, kind: str, wanted: str) -> str:
    """Return a value as its suffix `:u`, `:a`, `:c(…)` or `:s(…)` asks."""
    if kind == "u":
        return quote_plus(value, errors="replace")
    if kind == "a":
        return f"&amp;{name}={quote_plus(value, errors='replace')}" if value else ""
    if value != wanted:
        return ""
    return "checked" if kind == "c" else "selected"


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _body(lines: Iterator[tuple[int, str]], indent: int, place: str) -> str:
    """Return a template's text, up to its closing brace.

    A brace that is indented further than the template's opening is text, as in a style sheet.
    """
    body: list[str] = []
    for _, line in lines:
        if line.strip() == "}" and _indent(line) <= indent:
            return "\n".join([*body, ""])
        body.append(line)
    raise ConfigError(
        f"{place}: this template is not closed", "end it with a } that is not indented"
    )
