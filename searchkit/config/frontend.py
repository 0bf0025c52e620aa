"""Reads frontend/NAME.cnf, which says what NAME.cgi searches and how it looks."""

from __future__ import annotations

import os
import re

from searchkit.config import until_changed
from searchkit.config.grammar import MANY, Key, Statement, read_config
from searchkit.layout import RESERVED_NAMES, is_plain_name
from searchkit.text.fields import NAME

FORMATS = ("html", "json", "xml", "atom", "opensearch")
SWITCH_OPTIONS = ("gr", "tl", "kw", "ds", "bd", "in", "partial", "some")
TEXT_OPTIONS = ("q", "s", "ul", "cat", "lang", "type", "db", "de", "ch", "ln", "pl")
LIST_OPTIONS = ("r", "f", "facet")  # these may be repeated, and hold a value on each line
CHOICE_OPTIONS = {"m": ("any", "all", "phrase"), "correct": ("on", "off"), "format": FORMATS}
SORT = rf"{NAME}(?::asc|:desc)?(?:, ?{NAME}(?::asc|:desc)?)*"
LANGUAGES = ("en", "de", "fr", "es", "ja")
THEMES = ("both", "light", "dark")
NUMBER_OPTIONS = {"ps": 1, "page": 1, "np": 0}  # with the least value of each
OPTIONS = (*SWITCH_OPTIONS, *TEXT_OPTIONS, *LIST_OPTIONS, *CHOICE_OPTIONS, *NUMBER_OPTIONS)

KEYS = {name: Key("VALUE") for name in OPTIONS if name != "format"} | {
    "Index": Key("default"),
    "Format": Key("html"),
    "TemplateFile": Key("site.tmpl"),
    "Searchd": Key("unix:/run/searchkit.sock, or: HOST:PORT", 1, 2),
    "NavigatorLength": Key("7"),
    "Facets": Key("brand price, or: none", 1, MANY),
    "Language": Key("de"),
    "Theme": Key("light"),
}


class FrontEnd:
    """The settings of one CGI program: its index, its templates and its default options."""

    def __init__(self, data: str) -> None:
        self.folder = os.path.join(data, "frontend")
        self.index = ""
        self.template_file = ""
        self.searchd = ""
        self.navigator_length = 7
        self.facets = ""  # with spaces between; by default, the commonest fields
        self.language = LANGUAGES[0]
        self.names_language = False  # if not, the dialog speaks the reader's
        self.theme = ""  # both; but the site's own between its includes
        self.defaults: dict[str, str] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FrontEnd) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((self.template_file, self.language))

    def forwarded(self) -> dict[str, str]:
        """Return what a searchd needs in order to answer for this front end."""
        language = self.language if self.names_language else ""
        given = {"facets": self.facets, "language": language, "theme": self.theme}
        changed = {key: value for key, value in given.items() if value}
        return {"index": self.index, **changed, **self.defaults}

    def with_forwarded(self, forwarded: dict[str, str]) -> FrontEnd:
        """Return a copy with the settings of a front end that forwards to this one."""
        front_end = FrontEnd("")
        vars(front_end).update(vars(self), defaults=self.defaults | forwarded)
        front_end.facets = forwarded.get("facets", self.facets)
        if forwarded.get("language") in LANGUAGES:
            front_end.language, front_end.names_language = forwarded["language"], True
        if forwarded.get("theme") in THEMES:
            front_end.theme = forwarded["theme"]
        return front_end


def front_end_file(data: str, name: str) -> str | None:
    """Return the path of frontend/NAME.cnf, or None if there is no such file."""
    path = os.path.join(data, "frontend", name + ".cnf")
    return path if is_plain_name(name) and os.path.lexists(path) else None


def front_end_names(data: str) -> list[str]:
    folder = FrontEnd(data).folder
    files = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [name[:-4] for name in files if name.endswith(".cnf") and is_plain_name(name[:-4])]


@until_changed
def read_front_end(data: str, path: str | None) -> FrontEnd:
    """Return the front end that the file describes, or the default one if `path` is None."""
    front_end = FrontEnd(data)
    for statement in read_config(path, KEYS) if path else ():
        key, value = statement.key, statement.values[0]
        if key == "Index":
            if not is_plain_name(value) or value in RESERVED_NAMES:
                reserved = ", ".join(RESERVED_NAMES)
                raise statement.error(
                    f"{value!r} cannot name an index",
                    f"use letters, digits, '.', '-' and '_', and none of: {reserved}",
                )
            front_end.index = value
        elif key == "TemplateFile":
            front_end.template_file = statement.path()
        elif key == "Searchd":
            front_end.searchd = _searchd(statement)
        elif key == "NavigatorLength":
            front_end.navigator_length = statement.whole(1, 100)
        elif key == "Facets":
            front_end.facets = " ".join(statement.values).replace(",", " ").lower()
            if not all(re.fullmatch(NAME, facet) for facet in front_end.facets.split()):
                raise statement.error("these are no fields", "write it like: Facets brand price")
        elif key == "Language":
            front_end.language, front_end.names_language = statement.choice(LANGUAGES), True
        elif key == "Theme":
            front_end.theme = statement.choice(THEMES)
        else:
            earlier = front_end.defaults.get(key, "") if key in LIST_OPTIONS else ""
            front_end.defaults[key.lower()] = (
                f"{earlier}\n{_default(statement, key.lower())}".strip("\n")
            )
    return front_end


def _searchd(statement: Statement) -> str:
    address = ":".join(statement.values).removeprefix("http://")
    if address.startswith(("unix:", "/")):
        return "unix:" + address.removeprefix("unix:")
    host, _, port = address.rstrip("/").rpartition(":")
    if not (host and port.isdecimal() and len(port) < 6 and 0 < int(port) < 65_536):
        raise statement.error(
            f"{address!r} is no address of a searchd",
            "write it like unix:/run/searchkit.sock or host:8080",
        )
    return f"{host}:{port}"


def _default(statement: Statement, option: str) -> str:
    if option in CHOICE_OPTIONS:
        return statement.choice(CHOICE_OPTIONS[option])
    if option == "s" and not re.fullmatch(SORT, statement.values[0].lower()):
        raise statement.error("that is no order", "write rate, date, or a field as in price:desc")
    if option in NUMBER_OPTIONS:
        return str(statement.whole(NUMBER_OPTIONS[option]))
    if option in SWITCH_OPTIONS:
        return "on" if statement.switch() else "off"
    return statement.values[0]
