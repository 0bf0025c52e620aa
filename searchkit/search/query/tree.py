"""Defines a parsed query: a tree of clauses over words and filters."""

from __future__ import annotations

from searchkit.index import schema

FIELDS = schema.operators(schema.TEXT)
RELATED = "related"
FILTERS = (*schema.operators(schema.KEYWORD), "cat", "after", "before", RELATED)
# Filters that only the web's options make.
UNDER, SINCE, UNTIL = "under", "since", "until"


class Words:
    """One word, or a phrase. `fields` is empty where any field will do."""

    def __init__(
        self, text: str, fields: tuple[str, ...] = (), phrase: bool = False, prefix: bool = False
    ) -> None:
        self.text = text
        self.fields = fields
        self.phrase = phrase
        self.prefix = prefix
        self.position = 0  # where it stands in the query
        # A stand-in, such as a synonym, has the words that called it up.
        self.stands_for: list[Words] = []
        self.any_of: list[str] = []  # a stand-in's single words, which take the place of `text`
        self.weight = 1.0  # its share of what it would weigh as typed

    def __repr__(self) -> str:
        text = f'"{self.text}"' if self.phrase else self.text + ("*" if self.prefix else "")
        return f"{','.join(self.fields)}:{text}" if self.fields else text


class Filter:
    def __init__(self, name: str, value: str) -> None:
        self.name = name
        self.value = value
        self.likeness: dict[int, float] = {}  # of the pages that `related:` finds

    def __repr__(self) -> str:
        return f"[{self.name}={self.value}]"


class Clause:
    """A boolean query. A page must match all of `required` and none of `forbidden`.

    It must also match one of `optional`, unless some word is required.
    """

    def __init__(
        self,
        required: list[Node] | None = None,
        optional: list[Node] | None = None,
        forbidden: list[Node] | None = None,
    ) -> None:
        self.required = required or []
        self.optional = optional or []
        self.forbidden = forbidden or []

    def __repr__(self) -> str:
        signed = (("+", self.required), ("", self.optional), ("-", self.forbidden))
        return "(" + " ".join(f"{sign}{node}" for sign, nodes in signed for node in nodes) + ")"


Node = Words | Filter | Clause


def wanted_words(node: Node) -> list[Words]:
    """Return the words that are not forbidden, in the order of the query."""
    if isinstance(node, Clause):
        found = [words for inner in node.required + node.optional for words in wanted_words(inner)]
        return sorted(found, key=lambda words: words.position)
    return [node] if isinstance(node, Words) else []


def optional_words(clause: Clause) -> list[Words]:
    """Return the words that are neither required, alone or with others, nor quoted."""
    return [
        words
        for node in clause.optional
        for words in (optional_words(node) if isinstance(node, Clause) else wanted_words(node))
        if not words.phrase
    ]


def filters_named(node: Node, name: str, forbidden_too: bool = False) -> list[Filter]:
    if isinstance(node, Clause):
        nodes = node.required + node.optional + (node.forbidden if forbidden_too else [])
        return [found for inner in nodes for found in filters_named(inner, name, forbidden_too)]
    return [node] if isinstance(node, Filter) and node.name == name else []


def wanted_values(node: Node, name: str) -> list[str]:
    """Return the values of the filters of one name that are not forbidden."""
    return [wanted.value for wanted in filters_named(node, name)]


def only_filters(node: Node) -> bool:
    if isinstance(node, Clause):
        return all(map(only_filters, node.required + node.optional + node.forbidden))
    return isinstance(node, Filter)


def asks_for_something(node: Node) -> bool:
    """Return True if the node has a word or a filter that is not forbidden."""
    if isinstance(node, Clause):
        return any(map(asks_for_something, node.required + node.optional))
    return True
