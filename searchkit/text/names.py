"""Names: titles, headings, defined terms and link texts, for requests that are exactly one."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable

MOST_TERMS = 8
LONGEST_LABEL = 400

_NUMBERING = r"(?:[^\W\d]+ )?(?:[A-Z]|[IVX]+|\d+)(?:\.\d+)*\.\s+|(?:[A-Z]|\d+)(?:\.\d+)+\s+"
_SEPARATOR = r"\s+[-–—|·»:/]+\s+|:\s+"
_DECLARATION = r"\s*(?:\w+[ *]+){0,3}([\w.]+) ?\("
_NAME_END = r"\s*[(\[<=→]"


def name_key(terms: Iterable[str], stop_terms: Container[str]) -> str:
    """Order and stop words do not count: `kinds of index` names what `Index kinds` does."""
    distinct = set(terms)
    telling = [term for term in distinct if term not in stop_terms] or distinct
    return " ".join(sorted(telling)) if len(telling) <= MOST_TERMS else ""


def segments(title: str) -> list[str]:
    return re.split(_SEPARATOR, title)


def names_in_heading(heading: str) -> list[str]:
    """`4.2. json — JSON decoder` names `json`, `JSON decoder` and the two together."""
    heading = heading[:LONGEST_LABEL]
    if numbering := re.match(_NUMBERING, heading):
        heading = heading[numbering.end() :]
    parts = segments(heading)
    names = [heading, *parts] if len(parts) > 1 else [heading]
    return names + [name[: name.index("(")] for name in names if "(" in name[1:]]


def names_in_term(term: str) -> list[str]:
    """`class json.Decoder(strict=True)` names `json.Decoder` and `Decoder`; `-q, --quiet`, both."""
    head = re.split(_NAME_END, term[:LONGEST_LABEL], maxsplit=1)[0]
    names = [head]
    if ", " in head:
        return names + head.split(", ")
    last_word = head.rpartition(" ")[2]
    if len(head) < len(term) or "." in last_word or "_" in last_word:
        names += qualified_names(last_word)
    return names


def names_in_code(code: str) -> list[str]:
    """Code that opens like `int lo_seek(` declares that name, or shows it in use."""
    opening = re.match(_DECLARATION, code[:LONGEST_LABEL])
    return [opening[1]] if opening else []


def qualified_names(name: str) -> list[str]:
    """`os.path.join` also goes by `path.join` and `join`."""
    parts = re.split(r"\.|::", name[:LONGEST_LABEL].partition("(")[0])
    return [".".join(parts[start:]) for start in range(max(len(parts) - 4, 0), len(parts))]
