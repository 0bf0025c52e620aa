"""Tells the rows and columns that are hidden from those that are only filtered or folded away."""

from collections.abc import Mapping
from itertools import groupby

# By number: a row's or a column's level, and whether it is hidden.
Lines = Mapping[int, tuple[int, bool]]


def hidden_by_hand(lines: Lines, filtered: range = range(0)) -> set[int]:
    """A group is folded if all its lines are hidden. A filter covers the rows `filtered`."""
    hidden = {number for number, (_, is_hidden) in lines.items() if is_hidden}
    folded: set[int] = set()
    for depth in {lines[number][0] for number in hidden} - {0}:
        within = sorted(number for number, (level, _) in lines.items() if level >= depth)
        for _, run in groupby(enumerate(within), lambda pair: pair[1] - pair[0]):
            if hidden.issuperset(group := [number for _, number in run]):
                folded.update(group)
    return {number for number in hidden - folded if number not in filtered}
