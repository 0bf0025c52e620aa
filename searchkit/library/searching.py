"""Searching an index, and looking at what it holds."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from searchkit.library.base import IndexBase, Path, check_choice, check_whole, operation
from searchkit.ownership import adopt_in
from searchkit.search.params import RANKINGS, SearchParams
from searchkit.search.query.parser import MODES
from searchkit.search.searcher import Searcher

if TYPE_CHECKING:
    from searchkit.admin.pages import PageDetails, PageInfo
    from searchkit.search.evaluation import Evaluation
    from searchkit.search.page_reading import PageText
    from searchkit.search.results import Answer


class Searching(IndexBase):
    @operation
    def search(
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
        as_user: str | None = None,
    ) -> Answer:
        """Return one page of results. The options are those of the command `search`.

        `filters` gives fields with their values, of which a page needs one for each field.
        """
        check_choice("mode", mode, MODES)
        check_choice("rank", rank, RANKINGS)
        check_whole("limit", limit, 1)
        check_whole("page", page, 1)
        text = query.encode(errors="replace").decode()  # half a surrogate is no text
        params = SearchParams(
            text,
            mode,
            limit,
            page,
            rank=rank,
            sort=sort,
            group=group,
            explain=explain,
            correct=correct,
            partial=partial,
        )
        params.facets = tuple(name.lower() for name in _several(facets))
        pairs = (filters or {}).items()
        params.chosen = tuple((name.lower(), each) for name, own in pairs for each in _several(own))
        with self._searching(as_user) as searcher:
            if sort.lower().partition(":")[0] not in ("rate", "date"):
                check_choice(
                    "sort",
                    sort.lower().partition(":")[0],
                    ["rate", "date", *searcher.index.page_fields()],
                )
            answer = searcher.search(params)
            answer.commercial = searcher.commercial(params)
        return answer

    @operation
    def complete(self, typed: str, *, as_user: str | None = None) -> list[str]:
        """Return completions of a partly typed query."""
        with self._searching(as_user) as searcher:
            return list(searcher.complete(typed, []))

    @operation
    def read(
        self, url: str, *, section: str | None = None, page: int = 1, as_user: str | None = None
    ) -> PageText:
        """Return a page's stored text, if its cached copy may be shown.

        `section` is an anchor or a heading. By default it is the fragment of `url`.
        """
        from searchkit.search.page_reading import read_page

        check_whole("page", page, 1)
        with self._searching(as_user) as searcher:
            return read_page(searcher, url, section, page)

    @operation
    def count(self) -> int:
        """Return how many pages a search can find."""
        with self._searching() as searcher:
            return searcher.count

    def pages(self) -> Iterator[PageInfo]:
        """Yield every page that a search can find, in the order of their addresses."""
        from searchkit.admin.pages import info_of

        with self._explaining_errors(), Searcher(self._folder) as searcher:
            yield from map(info_of, searcher.headers())

    @operation
    def page(self, url: Path) -> PageDetails:
        """Describe the published page at an address, or of a crawled file."""
        from searchkit.admin.pages import details_of

        with self._searching() as searcher:
            return details_of(searcher, os.fspath(url))

    @operation
    def evaluate(
        self,
        file: Path,
        *,
        mode: str = "any",
        rank: str = "tuned",
        save: Path | None = None,
        compare: Path | None = None,
    ) -> Evaluation:
        """Score the ranking against a file of judged queries, as the command `evaluate` does."""
        from searchkit.search.evaluation import Evaluator, evaluate

        check_choice("mode", mode, MODES)
        check_choice("rank", rank, RANKINGS)
        runs = [os.fspath(each) if each else None for each in (save, compare)]
        with self._searching() as searcher:
            evaluation = evaluate(Evaluator(searcher, mode, rank), os.fspath(file), *runs)
        if save:
            adopt_in(self._folder.data, save)
        return evaluation


def _several(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given
