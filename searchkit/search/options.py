"""Declares the options of a search, for the shell, the web, the library and assistants alike."""

from collections.abc import Mapping, Sequence

from searchkit.errors import QueryError, check_choice, check_whole
from searchkit.search.query.tree import Filter

MODES = ("any", "all", "phrase")
RANKINGS = ("tuned", "classic", "frequency")
MOST_FACETS = 20
MOST_LANGUAGES = 8
EVERYTHING = "*"  # the query that matches every page


class SearchOptions:
    """A query with its options. `Index.search` takes these very arguments."""

    def __init__(
        self,
        query: str,
        *,
        mode: str = "any",
        rank: str = "tuned",
        sort: str = "rate",
        limit: int = 10,
        page: int = 1,
        group: bool = False,
        explain: bool = False,
        facets: str | Sequence[str] = (),
        filters: Mapping[str, str | Sequence[str]] | None = None,
        correct: bool = True,
        partial: bool = False,
        prefer_lang: str = "",
        some_words: bool = False,
        as_user: str | None = None,
    ) -> None:
        check_choice("mode", mode, MODES)
        check_choice("rank", rank, RANKINGS)
        check_whole("limit", limit, 1)
        check_whole("page", page, 1)
        self.query = query.encode(errors="replace").decode()  # half a surrogate is no text
        self.mode, self.rank, self.sort = mode, rank, sort
        self.limit, self.page = limit, page
        self.group, self.explain = group, explain
        self.facets = [name.lower() for name in _several(facets)]
        # Fields with values. A page needs one value of each field.
        pairs = (filters or {}).items()
        self.chosen = [(name.lower(), one) for name, values in pairs for one in _several(values)]
        self.correct = correct  # also search for what a slip likely means
        self.partial = partial  # the last word may be unfinished
        # The reader's languages, the dearest first, which choose among translations.
        self.prefer_lang = tags_in(prefer_lang)
        self.some_words = some_words  # when sorting, also list pages that lack a word
        self.as_user = as_user  # None leaves the searcher's user as it is
        # Only the web's forms set these:
        self.within: list[str] = []  # earlier queries, whose results this one narrows
        self.fields: tuple[str, ...] = ()  # where to look for words that name no field themselves
        self.scope: list[Filter] = []  # the front end's own filters, which make the site
        self.required: list[Filter] = []  # and those of the visitor's menus
        # Count what each value would list if it took the place of those chosen in its field.
        self.open_facets = False
        self.tabs = False  # count the results of each label, if the site has several


def tags_in(languages: str) -> list[str]:
    return languages.lower().replace("_", "-").replace(",", " ").split()[:MOST_LANGUAGES]


def keys_in(sort: str) -> list[tuple[str, str]]:
    """Return the name and the direction, if any, of each key of an order."""
    keys = (key.partition(":") for key in sort.lower().replace(" ", "").split(","))
    return [(name, direction) for name, _, direction in keys]


def _several(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def page_too_large(limit: int) -> QueryError:
    return QueryError(
        f"A page holds at most {limit} results (MaxPageSize)",
        "ask for fewer.",
        code="limit",
        unit="results",
        number=limit,
    )
