"""Conditions say which documents are wanted. Each backend works them out in its own way."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

# By language, the runs of terms that mean the same. A last term may end in `*`.
Runs = Mapping[str, Sequence[Sequence[str]]]
Term = tuple[str, str]  # a language and a term


class Condition:
    """What a document meets, or does not."""


class AllOf(Condition):
    """Meets all of these and none of `but`. With none to meet, that is every document."""

    def __init__(self, conditions: Iterable[Condition] = (), but: Iterable[Condition] = ()) -> None:
        self.conditions = list(conditions)
        self.but = list(but)


class AnyOf(Condition):
    def __init__(self, conditions: Iterable[Condition] = ()) -> None:
        self.conditions = list(conditions)


class Holding(Condition):
    """Holds one of its language's runs of terms, in one of these text fields."""

    def __init__(self, runs: Runs, fields: Sequence[str]) -> None:
        self.runs = runs
        self.fields = fields


class Linked(Condition):
    """Has one of these terms from the text of links to it, and from nowhere else."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms


class Marked(Condition):
    """Has an impact for one of these terms in a text field without positions, such as `kind`."""

    def __init__(self, terms: Sequence[Term], field: str) -> None:
        self.terms = terms
        self.field = field


class Keyword(Condition):
    """Has one of these values in a keyword field."""

    def __init__(self, field: str, values: Iterable[str]) -> None:
        self.field = field
        self.values = [value.encode(errors="replace").decode() for value in values]


class Between(Condition):
    """Has a number or a date that is at least `low`, and below `high`."""

    def __init__(self, field: str, low: float, high: float) -> None:
        self.field = field
        self.low = low
        self.high = high


class At(Condition):
    """Has one of these addresses as its own."""

    def __init__(self, urls: Iterable[str]) -> None:
        self.urls = [url.encode(errors="replace").decode() for url in urls]


class Under(Condition):
    """Has an address that starts so."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix.encode(errors="replace").decode()


class Spans(Condition):
    """Has an address from the first of these to below the second, or from the third, and so on."""

    def __init__(self, bounds: list[str]) -> None:
        self.bounds = bounds


class Among(Condition):
    def __init__(self, ids: Collection[int]) -> None:
        self.ids = ids


class PublishedBy(Condition):
    """Comes from this machine of a cluster. In SQLite every document does."""

    def __init__(self, publisher: str) -> None:
        self.publisher = publisher


class Matches(Condition):
    """The documents that meet a condition, as a backend holds them. Iterate only over few."""

    def __len__(self) -> int:
        raise NotImplementedError

    def __iter__(self) -> Iterator[int]:
        raise NotImplementedError
