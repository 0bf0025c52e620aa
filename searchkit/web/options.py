"""Merges a visitor's search options: the URL's first, then the cookie's, then the front end's."""

from __future__ import annotations

import re
from functools import cached_property
from urllib.parse import quote_plus, urlencode
from zlib import crc32

from searchkit.config.frontend import (
    CHOICE_OPTIONS,
    LIST_OPTIONS,
    NUMBER_OPTIONS,
    OPTIONS,
    SORT,
    SWITCH_OPTIONS,
)
from searchkit.errors import RequestError
from searchkit.search.options import EVERYTHING, SearchOptions, page_too_large, tags_in
from searchkit.search.query.tree import SINCE, UNDER, UNTIL, Filter
from searchkit.text.fields import NAME, number_in
from searchkit.web.exchange import Request, fields_of

COOKIE = "searchkit"
# What the advanced form remembers. Each may also be a cookie of its own.
PREFERENCES = ("m", "ps", "s", "gr", "tl", "kw", "ds", "bd")
LONGEST_ADDRESS = 4_096
LAST_PAGE = 1_000_000

_BUILT_IN = dict.fromkeys(OPTIONS, "") | {
    "m": "any",
    "s": "rate",
    "ps": "10",
    "format": "html",
    "correct": "on",
}
_FIELDS = {"tl": "title", "kw": "keywords", "ds": "description", "bd": "text"}
_FILTERS = {
    "ul": UNDER,
    "cat": "cat",
    "lang": "lang",
    "type": "filetype",
    "db": SINCE,
    "de": UNTIL,
    "ln": "link",
}
NARROWING = ("ul", "cat", "lang", "type", "db", "de", "f", *_FIELDS)
# Links and forms carry a hash of the query that was counted, so that one search counts once.
COUNTED = "was"
# A form has this while its box is empty in the place of `*`.
BROWSING = "browse"


def _check(name: str, value: str) -> None:
    if name in CHOICE_OPTIONS and value not in CHOICE_OPTIONS[name]:
        choices = ", ".join(CHOICE_OPTIONS[name])
        raise RequestError(f"The option {name} is one of: {choices}.", code="bad_option")
    if name == "s" and not re.fullmatch(SORT, value):
        raise RequestError("The option s is rate, date, or a field.", code="bad_option")
    if name == "f" and not all(re.match(NAME + ":.", line) for line in value.splitlines()):
        raise RequestError("The option f is written like brand:sony.", code="bad_option")
    if name in NUMBER_OPTIONS:
        least = NUMBER_OPTIONS[name]
        is_number = value.isascii() and value.isdigit() and len(value) < 10
        if not (is_number and least <= int(value) <= LAST_PAGE):
            cause = f"The option {name} is a whole number from {least} to {LAST_PAGE:,}."
            raise RequestError(cause, code="bad_option")
    if name not in ("q", "r") and len(value) > LONGEST_ADDRESS:
        cause = f"The limit for the option {name} is {LONGEST_ADDRESS:,} characters."
        raise RequestError(cause, code="limit")


def _is_valid(name: str, value: str) -> bool:
    try:
        _check(name, value)
    except RequestError:
        return False
    return True


def _given(fields: dict[str, str]) -> dict[str, str]:
    """Return the fields that are options, normalised but not yet checked."""
    given = {}
    for name in fields.keys() & OPTIONS:
        value = fields[name].strip()
        if name in SWITCH_OPTIONS:
            given[name] = "on" if value.lower() == "on" else ""
        elif name in CHOICE_OPTIONS or name in NUMBER_OPTIONS or name == "s":
            given |= {name: value.lower()} if value else {}
        elif name == "f":
            pairs = (line.strip().partition(":") for line in value.split("\n"))
            given[name] = "\n".join(
                f"{field.lower()}{colon}{value}" for field, colon, value in pairs
            )
        else:
            given[name] = value
    if "range" in fields:  # a form cannot join two inputs into one value
        ends = (_bound(fields.get(end, "")) for end in ("from", "to"))
        span = "..".join("" if end is None else f"{end:f}".rstrip("0").rstrip(".") for end in ends)
        added = f"{fields['range']}:{span}" if span != ".." else ""
        given["f"] = f"{given.get('f', '')}\n{added}".strip("\n")
    if fields.get(BROWSING) == "on" and not given.get("q"):
        given["q"] = EVERYTHING
    if "page" not in given and "np" in given and _is_valid("np", given["np"]):
        given["page"] = str(int(given["np"]) + 1)
    return given


def _bound(typed: str) -> float | None:
    """A browser's box for numbers also takes `1e2`."""
    is_power = re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]{1,9})?[eE][-+]?[0-9]", typed)
    return float(typed) if is_power else number_in(typed)


def _valid(fields: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in _given(fields).items() if _is_valid(name, value)}


def _remembered(request: Request, most_results: int) -> dict[str, str]:
    """Return the options in the visitor's cookies.

    A bad cookie is ignored: its visitor could not get rid of the error.
    """
    cookies = request.cookies()
    try:
        saved = fields_of(cookies.get(COOKIE, ""))
    except RequestError:
        saved = {}
    found = _valid({name: cookies[name] for name in PREFERENCES if name in cookies} | saved)
    if int(found.get("ps", 0)) > most_results:
        del found["ps"]
    if found.get("s") not in ("rate", "date"):  # another index may lack the field
        found.pop("s", None)
    return found


class _Escapes(dict[int, str]):
    def __missing__(self, letter: int) -> str:
        escaped = quote_plus(chr(letter))
        return self.setdefault(letter, escaped) if letter < 128 else escaped


_ESCAPES = _Escapes()


def encoded(value: str) -> str:
    """Return what `quote_plus` would, in a quarter of its time."""
    return value.translate(_ESCAPES)


def _query_first(name: str) -> str:
    return "" if name == "q" else name


class Options:
    """The options in force for one request.

    Bad values are left out until `check` reports them, because the error page needs options too.
    """

    def __init__(self, request: Request, defaults: dict[str, str], most_results: int) -> None:
        self._requested = _given(request.fields)
        self._most_results = most_results
        self._site_defaults = _BUILT_IN | _valid(defaults)
        self.defaults = self._site_defaults | _remembered(request, most_results)
        self.values = self.defaults | _valid(request.fields)
        # A form offers its own query to search within. Unless that has changed, it narrows nothing.
        earlier = [value for value in self.all("r") if self["in"] and value.strip() != self["q"]]
        self.values |= {"r": "\n".join(earlier), "in": "on" if earlier else ""}
        self._counted = request.fields.get(COUNTED, "")
        self._accepted = request.header("Accept-Language")
        if self._counted not in ("", self._hash()):  # these were meant for the query before
            self.values |= {name: self.defaults[name] for name in ("correct", "partial", "some")}

    def __getitem__(self, name: str) -> str:
        return self.values[name]

    def update(self, **values: str) -> None:
        self.values |= values
        vars(self).pop("_non_defaults", None)

    def all(self, name: str) -> list[str]:
        """Return the values of an option that may be repeated."""
        return list(dict.fromkeys(filter(str.strip, self[name].split("\n"))))

    def without(self, name: str, value: str) -> dict[str, str]:
        """Return the change that takes one value from such an option."""
        return {name: "\n".join(other for other in self.all(name) if other != value)}

    def count_search(self) -> bool:
        """Return True if the query is not the one whose page the visitor comes from."""
        before, self._counted = self._counted, self._hash()
        return before != self._counted

    def _hash(self) -> str:
        return f"{crc32(self['q'].encode(errors='replace')) >> 12:x}"

    def languages(self) -> list[str]:
        """Return the reader's languages, the preferred one first."""
        return tags_in(self["pl"]) or self.accepted()

    def accepted(self) -> list[str]:
        """Return those that the browser names."""
        named = re.findall(r"([a-zA-Z][\w-]*)\s*(?:;\s*q=([01](?:\.\d*)?))?", self._accepted[:500])
        named.sort(key=lambda pair: -float(pair[1] or 1))
        return tags_in(" ".join(tag for tag, weight in named if float(weight or 1)))

    def check(self) -> None:
        for name, value in sorted(self._requested.items()):
            if name == "ps" and value.isdecimal() and float(value) > self._most_results:
                raise page_too_large(self._most_results)
            _check(name, value)

    @property
    def has_query(self) -> bool:
        return bool(self["q"] or self["ln"] or self["r"] or self["f"])

    def for_search(self) -> SearchOptions:
        options = SearchOptions(
            self["q"],
            mode=self["m"],
            limit=int(self["ps"]),
            page=int(self["page"] or 1),
            sort=self["s"],
            group=bool(self["gr"]),
            facets=self.all("facet"),
            correct=self["correct"] == "on",
            some_words=bool(self["some"]),
            partial=bool(self["partial"]),
        )
        options.chosen = [pair.partition(":")[::2] for pair in self.all("f")]
        options.within = self.all("r")
        options.fields = tuple(field for key, field in _FIELDS.items() if self[key])
        for key, name in _FILTERS.items():
            if self[key]:
                is_scope = key == "ln" or self[key] == self._site_defaults[key]
                (options.scope if is_scope else options.required).append(Filter(name, self[key]))
        return options

    def changed(self, **changes: str) -> list[tuple[str, str]]:
        """Return the fields that a link needs to keep these options, with `changes` applied.

        Defaults are left out, and the link leads to the first page unless `changes` names one.
        """
        defaults, values = self.defaults, self._non_defaults | changes
        values["in"] = "on" if values.get("r", defaults["r"]) else ""
        fields = {name: value for name, value in values.items() if value != defaults.get(name)}
        query = values.get("q", defaults["q"])
        if self._counted and query and values.get("format", defaults["format"]) == "html":
            fields[COUNTED] = self._counted
        return [
            (name, value or ("off" if name in SWITCH_OPTIONS else ""))
            for name in sorted(fields, key=_query_first)
            for value in (fields[name].split("\n") if name in LIST_OPTIONS else [fields[name]])
        ]

    @cached_property
    def _non_defaults(self) -> dict[str, str]:
        """The options that links keep, as far as they are not defaults."""
        kept = self.values | {"page": "", "np": "", "ch": ""}
        return {name: value for name, value in kept.items() if value != self.defaults.get(name)}

    def link(self, program: str, **changes: str) -> str:
        fields = [f"{name}={encoded(value)}" for name, value in self.changed(**changes)]
        return f"{program}?{'&'.join(fields)}" if fields else program

    def cookie(self, remember: bool) -> str:
        """Return the Set-Cookie value that stores the preferences, or that deletes them.

        Links from here on assume no cookie, since the browser may refuse it.
        """
        value = urlencode({name: self[name] for name in PREFERENCES}) if remember else ""
        forgotten = [] if remember else [n for n in PREFERENCES if n not in self._requested]
        self.defaults = self._site_defaults
        self.update(**{name: self.defaults[name] for name in forgotten})
        return (
            f"{COOKIE}={value}; Max-Age={365 * 86_400 if remember else 0}; SameSite=Lax; HttpOnly"
        )
