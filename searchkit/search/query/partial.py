"""Lets the last word of a query be unfinished, for results as one types."""

from __future__ import annotations

from searchkit.search.query.lexicon import Lexicon, groups_of
from searchkit.search.query.stand_ins import stand_in, with_stand_ins
from searchkit.search.query.tree import Clause, Words, wanted_words

SHORTEST_FINISHED = 3
WEIGHT = 0.5


def with_open_end(lexicon: Lexicon, clause: Clause, text: str) -> Clause:
    """A word of the site's stays first, and its completions stand in for it."""
    last = next(reversed(wanted_words(clause)), None)
    if last is None or last.phrase or last.prefix or not text.endswith(last.text):
        return clause
    part = groups_of(last.text)[-1][-1] if text[-1].isalnum() and groups_of(last.text) else None
    if part is None or part.unspaced or not (completions := lexicon.expansions(part.text)):
        return clause
    is_finished = len(part.text) >= SHORTEST_FINISHED and lexicon.is_held(last)
    if not is_finished or lexicon.is_stop(last):
        last.prefix = True
        return clause

    def longer(run: list[Words]) -> list[Words]:
        other = stand_in(last.text, run, WEIGHT)
        other.phrase, other.prefix = False, True
        other.any_of = [*filter(str.isalnum, completions), part.text]
        return [other] * (run == [last])

    return with_stand_ins(clause, longer)
