"""Defines the parameters of a search: a query and its options."""

from __future__ import annotations

from searchkit.errors import QueryError
from searchkit.search.query.tree import Filter

RANKINGS = ("tuned", "classic", "frequency")
MOST_FACETS = 20


class SearchParams:
    def __init__(
        self,
        query: str,
        mode: str = "any",
        limit: int = 10,
        page: int = 1,
        *,
        rank: str = "tuned",
        sort: str = "rate",
        group: bool = False,
        within: tuple[str, ...] = (),
        fields: tuple[str, ...] = (),
        filters: list[Filter] | None = None,
        chosen: tuple[tuple[str, str], ...] = (),
        facets: tuple[str, ...] = (),
        open_facets: bool = False,
        correct: bool = True,
        partial: bool = False,
        explain: bool = False,
    ) -> None:
        self.query = query
        self.mode = mode
        self.limit = limit
        self.page = page
        self.rank = rank
        self.sort = sort
        self.group = group
        self.within = within  # earlier queries, whose results this one narrows
        self.fields = fields  # where to look for words that name no field themselves
        self.filters = filters or []
        self.chosen = chosen  # fields with values: a page needs one value of each field
        self.facets = facets
        self.open_facets = open_facets  # count a field as if none of its values were chosen
        self.correct = correct  # also search for what a slip likely means
        self.partial = partial  # the last word may be unfinished
        self.explain = explain


def page_too_large(limit: int) -> QueryError:
    return QueryError(
        f"A page holds at most {limit} results (MaxPageSize)",
        "ask for fewer.",
        code="limit",
        unit="results",
        number=limit,
    )
