"""Finds the names in titles, headings, defined terms and code.

A query that is exactly such a name most likely asks for that page or section.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Set

MOST_TERMS = 8
LONGEST_LABEL = 400

_NUMBERING = r"(?:[^\W\d]+ )?(?:[A-Z]|[IVX]+|\d+)(?:\.\d+)*\.\s+|(?:[A-Z]|\d+)(?:\.\d+)+\s+"
SEPARATOR = r"\s+[-–—|·»:/]+\s+|:\s+"
_SEPARATING = frozenset("-–—|·»:/")
_DECLARATION = r"\s*(?:\w+[ *]+){0,3}([\w.]+) ?\("
_NAME_END = r"\s*[(\[<=→]"


def name_key(terms: Iterable[str], stop_terms: Set[str]) -> str:
    """Return the key that a name is indexed under, or an empty string if it is too long.

    Order and stop words do not count: `kinds of index` has the key of `Index kinds`.
    """
    distinct = set(terms)
    content_terms = distinct - stop_terms or distinct
    return " ".join(sorted(content_terms)) if len(content_terms) <= MOST_TERMS else ""


def segments(title: str) -> list[str]:
    """Split a title at separators such as ` | ` and ` — `."""
    return [title] if _SEPARATING.isdisjoint(title) else re.split(SEPARATOR, title)


def names_in_heading(heading: str) -> list[str]:
    """Return a heading's names.

    `4.2. json — JSON decoder` names `json`, `JSON decoder` and the two together.
    """
    heading = heading[:LONGEST_LABEL]
    if numbering := "." in heading and re.match(_NUMBERING, heading):
        heading = heading[numbering.end() :]
    parts = segments(heading)
    if len(parts) == 1 and "(" not in heading:
        return parts
    names = [heading, *parts] if len(parts) > 1 else [heading]
    return names + [name[: name.index("(")] for name in names if "(" in name[1:]]


def names_in_term(term: str) -> list[str]:
    """Return the names in a defined term.

    `class json.Decoder(strict=True)` names `json.Decoder` and `Decoder`. `-q, --quiet` names both
    options.
    """
    head = re.split(_NAME_END, term[:LONGEST_LABEL], maxsplit=1)[0]
    names = [head]
    if ", " in head:
        return names + head.split(", ")
    last_word = head.rpartition(" ")[2]
    if len(head) < len(term) or "." in last_word or "_" in last_word:
        names += qualified_names(last_word)
    return names


def names_in_code(code: str) -> list[str]:
    """Return the name that code declares or calls, if it opens like `int lo_seek(`."""
    opening = re.match(_DECLARATION, code[:LONGEST_LABEL])
    return [opening[1]] if opening else []


def qualified_names(name: str) -> list[str]:
    """Return the tails of a dotted name: `os.path.join`, `path.join` and `join`."""
    parts = name[:LONGEST_LABEL].partition("(")[0].replace("::", ".").split(".")
    return [".".join(parts[start:]) for start in range(max(len(parts) - 4, 0), len(parts))]
