"""Puts a dated article before an older one whose title answers the query about as well.

An old post may have just the query as its title, which no small loss for age could outweigh.
"""

from __future__ import annotations

from searchkit.search.score.signals import Signals
from searchkit.search.score.standing import AGE, STEPS

# What the newer must have of the older one's score, of its `title` and of its `coverage`.
LEAST_SCORE, LEAST_TITLE, LEAST_COVERAGE = 0.45, 0.55, 0.99
LEAST_STEPS = 2.5  # of age between them: three weeks, or a fifth of their age
LEAD = 0.002


def lifts(signals: Signals, scores: dict[int, float]) -> dict[int, float]:
    """Take the finalists' scores, and return what each gains that is to pass an older one."""
    ages = {document: signals.of(document, "age") * STEPS / AGE for document in scores}
    dated = [document for document in scores if ages[document] and signals.of(document, "title")]
    lifted: dict[int, float] = {}

    def is_rival(new: int, old: int) -> bool:
        return (
            ages[old] - ages[new] >= LEAST_STEPS
            and scores[new] >= LEAST_SCORE * scores[old]
            and signals.of(new, "title") >= LEAST_TITLE * signals.of(old, "title")
            and signals.of(new, "coverage") >= LEAST_COVERAGE * signals.of(old, "coverage")
        )

    for new in sorted(dated, key=ages.__getitem__, reverse=True):
        passed = [score + LEAD for old, score in lifted.items() if is_rival(new, old)]
        lifted[new] = max([scores[new], *passed])
    return {new: score - scores[new] for new, score in lifted.items() if score > scores[new]}
