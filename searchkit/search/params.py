"""Defines the parameters of a search: a query and its options."""

from __future__ import annotations

from searchkit.errors import QueryError
from searchkit.search.query.tree import Filter

RANKINGS = ("tuned", "classic", "frequency")
SORTS = ("rate", "date")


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
        within: str = "",
        fields: tuple[str, ...] = (),
        filters: list[Filter] | None = None,
        correct: bool = True,
        explain: bool = False,
    ) -> None:
        self.query = query
        self.mode = mode
        self.limit = limit
        self.page = page
        self.rank = rank
        self.sort = sort
        self.group = group
        self.within = within  # an earlier query, whose results this one narrows
        self.fields = fields  # where to look for words that name no field themselves
        self.filters = filters or []
        self.correct = correct  # search the suggestion if the query finds nothing
        self.explain = explain


def page_too_large(limit: int) -> QueryError:
    return QueryError(
        f"A page holds at most {limit} results (MaxPageSize)", "ask for fewer.", code="limit"
    )
