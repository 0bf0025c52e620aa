"""Chooses the language that suits a reader best, by the distances of Unicode's CLDR."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache

from searchkit.text.languages import language_code

SAME = 9  # up to here it is the reader's language, perhaps of another region or script
NEAR = 20  # and up to here a neighbour that they can read, as Norwegian is for a Dane


@lru_cache(4_096)
def distance(wanted: str, offered: str) -> int:
    """Return how far one tag is from another. Past NEAR it is of no use."""
    from langcodes import tag_distance

    try:
        found = tag_distance(wanted, offered)
    except ValueError:  # it is no tag
        found = NEAR + 1
    return min(found, SAME) if language_code(wanted) == language_code(offered) else found


def closest(preferred: Sequence[str], offered: Collection[str]) -> set[str]:
    """Return the offered tags that suit best. Any language that was named beats a neighbour."""
    if not preferred:
        return set()
    same = {tag for tag in offered if language_code(tag) == language_code(preferred[0]) != ""}
    if preferred[0] in same:
        return {preferred[0]}
    if len(same) == 1:  # which spares most searches the import of CLDR's tables
        return same
    ranks = {
        (far > SAME, place, far, tag)
        for tag in filter(None, offered)
        for place, wanted in enumerate(preferred)
        if (far := distance(wanted, tag)) <= NEAR
    }
    best = min(ranks, default=())[:-1]
    return {rank[-1] for rank in ranks if rank[:-1] == best}
