"""Works out a condition on the files of a generation, as the lanes of a `DocSet`."""

from __future__ import annotations

import json
from bisect import bisect_left
from itertools import chain

from searchkit.index import conditions, schema
from searchkit.index.conditions import AllOf, AnyOf, Between, Condition, Holding, Keyword
from searchkit.index.sqlite.postings import LAST_LETTER, DocSet, lanes_of
from searchkit.index.sqlite.segment import AMONG, Segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from searchkit.index.sqlite.postings import Piece


class Selector:
    def __init__(self, segments: list[Segment]) -> None:
        self.segments = segments
        self.size = segments[-1].end
        self._live: int | None = None

    def select(self, condition: Condition) -> DocSet:
        return DocSet(self._lanes(condition) & self._everything(), self.size)

    def _everything(self) -> int:
        if self._live is None:
            base, *later = self.segments
            if base.has_own_terms:  # its ids have no gaps, and there is no document 0
                replaced = chain.from_iterable(each.replaced for each in later)
                every = int.from_bytes(b"\0" + b"\1" * (self.size - 1), "little")
                self._live = every & ~lanes_of(self.size, replaced)
            else:
                self._live = self._rows("documents")
        return self._live

    def _lanes(self, condition: Condition) -> int:
        match condition:
            case DocSet():
                return condition.lanes
            case AllOf():
                lanes = self._everything()
                for each in condition.conditions:
                    lanes &= self._lanes(each) if lanes else 0
                for each in condition.but:
                    lanes &= ~self._lanes(each) if lanes else 0
                return lanes
            case AnyOf():
                prefixes = [
                    each.prefix
                    for each in condition.conditions
                    if isinstance(each, conditions.Under)
                ]
                lanes = self._under(prefixes) if prefixes else 0
                for each in condition.conditions:
                    lanes |= 0 if isinstance(each, conditions.Under) else self._lanes(each)
                return lanes
            case Holding():
                return self._holding(condition)
            case conditions.Linked():
                return self._terms(condition.terms, "linked")
            case Keyword():
                field, values = condition.field, condition.values
                return self._pieces(each.value_pieces(field, values) for each in self.segments)
            case Between():
                return self._between(condition)
            case conditions.At():
                return self._rows(f"documents WHERE url {AMONG}", json.dumps(condition.urls))
            case conditions.Under():
                return self._under([condition.prefix])
            case conditions.Among():
                return lanes_of(self.size, condition.ids)
            case conditions.PublishedBy():
                return self._everything()
        raise TypeError(condition)

    def _under(self, prefixes: list[str]) -> int:
        """A whole file numbers its documents by address, so a prefix is one run of ids there."""
        flags, (base, *later) = bytearray(self.size), self.segments
        between = "documents WHERE url BETWEEN ? AND ?"
        end = f"(SELECT id FROM {between} ORDER BY url {{}} LIMIT 1)"
        ends = f"SELECT {end.format('ASC')}, {end.format('DESC')}"
        for bounds in ((prefix, prefix + LAST_LETTER) for prefix in prefixes):
            if base.has_own_terms:
                first, last = base.connection.execute(ends, 2 * bounds).fetchone()
                if first is not None:
                    flags[first : last + 1] = b"\1" * (last + 1 - first)
            for segment in later if base.has_own_terms else self.segments:
                for document in segment.ids(between, *bounds):
                    flags[document] = 1
        return int.from_bytes(flags, "little")

    def _pieces(self, groups: Iterable[Iterable[Piece]]) -> int:
        return lanes_of(self.size, pieces=chain.from_iterable(groups))

    def _rows(self, source: str, *parameters: object) -> int:
        ids = (each.ids(source, *parameters) for each in self.segments)
        return lanes_of(self.size, chain.from_iterable(ids))

    def _terms(self, terms: Iterable[tuple[str, str]], field: str) -> int:
        return self._pieces(
            each.field_pieces(*term, field) for term in terms for each in self.segments
        )

    def _holding(self, holding: Holding) -> int:
        """Single terms are quickest in the postings. Only a phrase or a field needs positions."""
        by_postings = self.segments[0].has_own_terms and set(holding.fields) == set(schema.DEFAULT)
        terms, languages = [], dict[str, list[str]]()
        for language, runs in holding.runs.items():
            terms += [(language, run[0]) for run in runs if by_postings and len(run) == 1]
            phrases = " OR ".join(_phrase(run) for run in runs if not by_postings or len(run) > 1)
            languages.setdefault(phrases, []).append(language)
        lanes = self._terms(terms, "text") if terms else 0
        for phrases in filter(None, languages):
            found = self._rows("matches(?)", f"{{{' '.join(holding.fields)}}} : ({phrases})")
            if len(languages) > 1:
                found &= self._lanes(Keyword("stemmer", languages[phrases]))
            lanes |= found
        return lanes

    def _between(self, between: Between) -> int:
        runs = (
            documents[bisect_left(values, between.low) : bisect_left(values, between.high)]
            for segment in self.segments
            for values, documents in segment.numbers(between.field)
        )
        return lanes_of(self.size, chain.from_iterable(runs))


def _phrase(run: Sequence[str]) -> str:
    """Return a run in quotes, so that no term is ever FTS5 syntax."""
    text = " ".join(run).replace('"', '""')
    return f'"{text[:-1]}" *' if text.endswith("*") else f'"{text}"'
