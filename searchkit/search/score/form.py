"""The signal `form`: the words have the endings that were typed, and the query stands verbatim."""

from __future__ import annotations

from searchkit.core.reading import forms_in
from searchkit.search.score.finalists import Finalist
from searchkit.text.fields import LEVEL

LEAST_SHARE = 0.85  # of what the best passage holds, for another to be read
# The parts of the signal. The third is for a verbatim query, as far as it is the page's name.
ENDINGS, VERBATIM, VERBATIM_NAME, IN_TITLE = 0.15, 0.35, 0.4, 0.1
OTHER_CASE = 0.7  # of a verbatim query, for a visitor who typed no capitals


def measure(finalist: Finalist) -> float:
    query = finalist.query
    endings, is_verbatim, is_in_other_case, is_in_title = forms_in(
        finalist.reading, query.verbatim, query.is_unfinished, LEAST_SHARE
    )
    if not is_verbatim and finalist.document.fields and _is_a_value(finalist):
        endings, is_verbatim = 1, True
    value = ENDINGS * endings + (IN_TITLE if is_in_title else 0)
    if is_verbatim or is_in_other_case:
        named = VERBATIM + VERBATIM_NAME * finalist.signal("name")
        value += named * (1 if is_verbatim else OTHER_CASE)
    return value


def _is_a_value(finalist: Finalist) -> bool:
    """Return True if the query is all of a field's value, which counts as a heading does."""
    typed = finalist.query.verbatim.lower()
    if not (finalist.signal("name") and typed in finalist.document.fields.lower()):
        return False
    values = (value for values in finalist.document.field_values().values() for value in values)
    return any(typed in str(value).lower().split(LEVEL) for value in values)
