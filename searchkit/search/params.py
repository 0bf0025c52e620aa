"""A query with the options that it is searched under."""

from searchkit.errors import RequestError
from searchkit.search.query.tree import Filter

RANKINGS = ("tuned", "classic", "frequency")
SORTS = ("rate", "date")


class Query:
    def __init__(self, text: str, mode: str = "any", limit: int = 10, page: int = 1) -> None:
        self.text = text
        self.mode = mode
        self.limit = limit
        self.page = page
        self.rank = "tuned"
        self.sort = "rate"
        self.group = False
        self.fields: tuple[str, ...] = ()
        self.filters: list[Filter] = []
        self.within = ""  # an earlier request, whose results this one narrows
        self.correct = True


def page_too_large(limit: int) -> RequestError:
    return RequestError("limit", f"A page holds at most {limit} results (MaxPageSize).")
