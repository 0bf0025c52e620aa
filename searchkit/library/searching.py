"""Searching an index, and looking at what it holds."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Concatenate

import searchkit
from searchkit import reports
from searchkit.errors import check_choice, check_whole
from searchkit.layout import adopt_in
from searchkit.library.base import Arguments, IndexBase, Part, Path, operation
from searchkit.search.options import MODES, RANKINGS, SearchOptions, keys_in
from searchkit.search.results import Answer
from searchkit.search.searcher import Searcher


def _taking(
    record: Callable[Arguments, SearchOptions],
) -> Callable[
    [Callable[[Part, SearchOptions], Answer]], Callable[Concatenate[Part, Arguments], Answer]
]:
    """Give a method the arguments of the record that it takes, so that they are declared once."""

    def decorate(
        method: Callable[[Part, SearchOptions], Answer],
    ) -> Callable[Concatenate[Part, Arguments], Answer]:
        @wraps(method)
        def search(self: Part, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
            return method(self, record(*args, **kwargs))

        vars(search)["__wrapped__"] = SearchOptions.__init__  # for `help` and `inspect`
        return search

    return decorate


class Searching(IndexBase):
    @operation
    @_taking(SearchOptions)
    def search(self, options: SearchOptions) -> Answer:
        """Return one page of results. The options are those of the command `search`.

        `filters` gives fields with their values, of which a page needs one for each field.
        """
        with self._searching() as searcher:
            if options.sort != "rate":
                known = ["rate", "date", "title"]
                known += searcher.for_user(options.as_user).index.page_fields()
                for name, _ in keys_in(options.sort):
                    check_choice("sort", name, known)
            return searcher.search(options)

    @operation
    def complete(self, typed: str, *, as_user: str | None = None) -> list[str]:
        """Return completions of a partly typed query."""
        with self._searching(as_user) as searcher:
            return list(searcher.complete(SearchOptions(typed)))

    @operation
    def read(
        self, url: str, *, section: str | None = None, page: int = 1, as_user: str | None = None
    ) -> searchkit.PageText:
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

    def pages(self) -> Iterator[searchkit.PageInfo]:
        """Yield every page that a search can find, in the order of their addresses."""
        with self._explaining_errors(), Searcher(self._folder) as searcher:
            yield from map(reports.pages.info_of, searcher.headers())

    @operation
    def page(self, url: Path) -> searchkit.PageDetails:
        """Describe the published page at an address, or of a crawled file."""
        with self._searching() as searcher:
            return reports.pages.details_of(searcher, os.fspath(url))

    @operation
    def evaluate(
        self,
        file: Path,
        *,
        mode: str = "any",
        rank: str = "tuned",
        save: Path | None = None,
        compare: Path | None = None,
    ) -> searchkit.Evaluation:
        """Score the ranking against a file of judged queries, as the command `evaluate` does."""
        from searchkit.search.evaluation import Evaluator, evaluate

        check_choice("mode", mode, MODES)
        check_choice("rank", rank, RANKINGS)
        runs = [os.fspath(file) if file else None for file in (save, compare)]
        with self._searching() as searcher:
            evaluation = evaluate(Evaluator(searcher, mode, rank), os.fspath(file), *runs)
        if save:
            adopt_in(self._folder.data, save)
        return evaluation
