"""Orders matches by their fields, their titles or their dates, and those that tie by relevance."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial

from searchkit.errors import QueryError
from searchkit.index import schema
from searchkit.index.conditions import AllOf, Among, Condition, Keyword, Marked, Matches
from searchkit.index.view import IndexView
from searchkit.search.collecting import Order
from searchkit.search.matching import holding_all
from searchkit.search.options import keys_in
from searchkit.search.query.kinds import Kinds
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Clause, wanted_words
from searchkit.search.score.tuned import Ranking
from searchkit.text import fields, measures

MOST_KEYS = 4
_BUILT_IN = {"date": "modified", "title": schema.TITLE_ORDER}


def _checked_keys(index: IndexView, sort: str) -> list[tuple[str, bool]]:
    """Return the name of each key of an order, and whether it descends."""
    keys: list[tuple[str, bool]] = []
    for name, direction in keys_in(sort):
        is_relevance = name == "rate" and not direction
        is_known = name in _BUILT_IN or name in index.page_fields() or (keys and is_relevance)
        if not is_known or direction not in ("", "asc", "desc") or len(keys) == MOST_KEYS:
            names = ", ".join(["rate", *_BUILT_IN, *list(index.page_fields())[:10]])
            raise QueryError(
                f"The results cannot be sorted by “{sort[:40]}”",
                f"give up to {MOST_KEYS} of {names}, and add :desc or :asc if you like.",
                code="bad_option",
            )
        if is_relevance:
            break
        keys.append((name, direction == "desc" or (name == "date" and not direction)))
    return keys


def closest(lexicon: Lexicon, query: Clause, matches: Matches) -> Condition | None:
    """Return what a match must meet to be listed in an order other than by relevance.

    Such an order would put first a page with only one of the words, another size or a spare part.
    """
    index = lexicon.index
    needed = [holding_all(lexicon, query)] if query.optional else []
    if not index.select(AllOf([matches, *needed])):
        needed = []
    for words in wanted_words(query):
        if re.fullmatch(measures.WORD, words.text):  # the 2 of `1/2 in.` is no size
            sized = Marked([(code, words.text) for code in lexicon.analysers], "text")
            needed += [sized] if index.select(AllOf([matches, *needed, sized])) else []
    kinds = Kinds(lexicon, wanted_words(query) if index.has_flag(schema.PRODUCT) else [])
    if kinds.asked:
        among = AllOf([matches, *needed])
        things = kinds.without_others(among)
        needed += [things] if index.select(AllOf([among, things])) else []
    return AllOf(needed) if needed else None


def order_by(index: IndexView, sort: str, ranking: Ranking, every: Matches) -> Order:
    """`every` match of the search has its say in the ranking, whichever of them tie."""
    keys = _checked_keys(index, sort)
    choose_finalists = cache(lambda: next(ranking.ranked(every), None))

    def by_relevance(matches: Matches) -> Iterator[int]:
        choose_finalists()
        return ranking.ranked(matches)

    return partial(_in_order, index, keys, by_relevance)


def _in_order(
    index: IndexView, keys: list[tuple[str, bool]], last: Order, matches: Matches
) -> Iterator[int]:
    if not keys:
        yield from last(matches)
        return
    for tied in _ties(index, matches, *keys[0]):
        if isinstance(tied, list) and len(tied) == 1:
            yield from tied
        elif tied:
            group = index.select(Among(tied)) if isinstance(tied, list) else tied
            yield from _in_order(index, keys[1:], last, group)


def _ties(
    index: IndexView, matches: Matches, name: str, descending: bool
) -> Iterator[list[int] | Matches]:
    """Yield the matches with each value in turn, and last those that have none."""
    if name in index.date_fields():
        field = fields.date_key(name)
    elif name in _BUILT_IN or index.page_fields()[name]:
        field = _BUILT_IN.get(name, fields.number_key(name))
    else:
        yield from _by_text(index, matches, name, descending)
        return
    seen: list[int] = []
    for _, documents in index.ordered(matches, field, descending):
        seen += documents
        yield documents
    yield index.select(AllOf([matches], [Among(seen)]))


def _by_text(index: IndexView, matches: Matches, name: str, descending: bool) -> Iterator[Matches]:
    """A category stands by its whole path, and not by the levels above it."""
    keys = set(index.counts(matches, "value", f"{name}="))
    above = {key.rpartition(fields.LEVEL)[0] for key in keys}
    seen: set[int] = set()
    for key in sorted(keys, key=_natural_order, reverse=descending):
        start = key + fields.LEVEL
        deeper = [other for other in keys if other.startswith(start)] if key in above else []
        taken = [Keyword("value", deeper), Among(seen)]
        yield (tied := index.select(AllOf([matches, Keyword("value", [key])], taken)))
        seen.update(tied)
    yield index.select(AllOf([matches], [Among(seen)]))


def _natural_order(key: str) -> tuple[bool, float, str]:
    value = key.partition("=")[2]
    number = fields.plain_number(value)
    return number is None, number or 0, fields.sort_key(value)
