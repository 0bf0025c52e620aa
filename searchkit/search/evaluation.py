"""Scores the ranking against judged queries."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from searchkit.config.grammar import read_text
from searchkit.errors import QueryError, UsageError
from searchkit.search.options import SearchOptions
from searchkit.search.results import Result
from searchkit.search.searcher import Searcher

DEPTH = 10
SECTION_DEPTH = 3


@dataclass(frozen=True)
class Judged:
    """A query with the pages and sections that are right answers to it."""

    kind: str
    query: str
    pages: dict[str, int]  # the grade of each right page
    sections: set[str]


@dataclass(frozen=True)
class Outcome:
    """How well the search answered one judged query."""

    kind: str
    query: str
    rank: int | None  # of the first right page
    ndcg: float
    first: str | None
    right_section: bool | None  # among the first three; None if no section was judged


def read_judged(path: str) -> list[Judged]:
    """Read rows of kind, query and right pages, separated by tabs. `page^3` grades a page."""
    judged = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        if len(cells) != 3 or not all(cells):
            raise UsageError(
                f"{path}:{number}: the row does not have three cells",
                "write kind, query and right pages, separated by tabs",
            )
        pages, sections = {}, set()
        for written in cells[2].split():
            address, caret, grade = written.rpartition("^")
            address, grade = (address, grade) if caret and grade.isdecimal() else (written, "1")
            pages[address.partition("#")[0]] = int(grade)
            sections |= {unquote(address)} if "#" in address else set()
        judged.append(Judged(cells[0].lower(), cells[1], pages, sections))
    if not judged:
        raise UsageError(f"{path} holds no judged query", "a row is kind, query and right pages")
    return judged


class Evaluator:
    """Runs judged queries, whose pages may be named by any tail of their URL."""

    def __init__(self, searcher: Searcher, mode: str, rank: str) -> None:
        self.searcher = searcher
        self.mode = mode
        self.rank = rank
        self.unknown: set[str] = set()
        # Every tail of every address, with the shortest address that has it.
        self._by_tail: dict[str, str] = {}
        for header in sorted(searcher.headers(), key=lambda page: -len(page.url)):
            for url in (header.url, header.address):
                parts = unquote(url).split("/")
                tails = ("/".join(parts[at:]) for at in range(3, len(parts)))
                self._by_tail.update(dict.fromkeys(tails, header.address))

    def _address(self, page: str) -> str:
        found = self.searcher.find(page) if "://" in page else None
        url = (
            found.address
            if found
            else self._by_tail.get(unquote(page).removeprefix("./").lstrip("/"))
        )
        if url is None:
            self.unknown.add(page)
        return url or page

    def outcome(self, judged: Judged) -> Outcome:
        options = SearchOptions(judged.query, mode=self.mode, limit=DEPTH, rank=self.rank)
        try:
            results = self.searcher.search(options).results
        except QueryError:
            results = []
        grades = {self._address(page): grade for page, grade in judged.pages.items()}
        gains = [grades.get(result.url, 0) for result in results]
        rank = next((at for at, gain in enumerate(gains, 1) if gain), None)
        ideal = _discounted(sorted(grades.values(), reverse=True)[:DEPTH])
        linked = (self._links_to_section(judged, result) for result in results[:SECTION_DEPTH])
        section = any(linked) if judged.sections else None
        first = results[0].url if results else None
        return Outcome(
            judged.kind, judged.query, rank, _discounted(gains) / (ideal or 1), first, section
        )

    def _links_to_section(self, judged: Judged, result: Result) -> bool:
        pairs = (section.split("#", 1) for section in judged.sections)
        anchors = {anchor for page, anchor in pairs if self._address(page) == result.url}
        anchor = result.section.url.partition("#")[2] if result.section else ""
        return unquote(anchor) in anchors


def _discounted(gains: Iterable[int]) -> float:
    return sum(gain / math.log2(at + 1) for at, gain in enumerate(gains, 1))


def reciprocal(rank: int | None) -> float:
    return 1 / rank if rank else 0


@dataclass(frozen=True)
class Scores:
    """Ranking quality over a set of judged queries, from the first ten results of each.

    `mrr` is the mean reciprocal rank of the first right page, `ndcg` the mean normalised discounted
    cumulative gain, and `success` the share of queries whose first result is right.
    """

    queries: int
    mrr: float
    ndcg: float
    success: float
    section: float | None  # how often one of the first three results links to a judged section

    @classmethod
    def of(cls, outcomes: list[Outcome]) -> "Scores":
        count = len(outcomes)
        sections = [
            outcome.right_section for outcome in outcomes if outcome.right_section is not None
        ]
        return cls(
            queries=count,
            mrr=round(sum(reciprocal(outcome.rank) for outcome in outcomes) / count, 4),
            ndcg=round(sum(outcome.ndcg for outcome in outcomes) / count, 4),
            success=round(sum(outcome.rank == 1 for outcome in outcomes) / count, 4),
            section=round(sum(sections) / len(sections), 4) if sections else None,
        )


@dataclass(frozen=True)
class Regression:
    """A query whose right page ranks lower than in a saved run.

    `before` and `now` are its ranks, or None where it is not among the first ten. `first` is the
    URL of the present first result.
    """

    kind: str
    query: str
    before: int | None
    now: int | None
    first: str | None


@dataclass(frozen=True)
class Evaluation:
    """The scores for a file of judged queries: overall, and for each kind of query.

    `worse` lists the regressions, if a saved run was compared.
    """

    overall: Scores
    kinds: dict[str, Scores]
    worse: list[Regression]
    unknown: list[str]  # judged pages that the index lacks


def evaluate(
    evaluator: Evaluator, path: str, save: str | None = None, compare: str | None = None
) -> Evaluation:
    judged = read_judged(path)
    earlier = _saved_ranks(compare) if compare else {}
    outcomes = [evaluator.outcome(judgement) for judgement in judged]
    if save:
        _save(outcomes, save)
    kinds = sorted({outcome.kind for outcome in outcomes})
    return Evaluation(
        overall=Scores.of(outcomes),
        kinds={
            kind: Scores.of([outcome for outcome in outcomes if outcome.kind == kind])
            for kind in kinds
        },
        worse=[
            Regression(outcome.kind, outcome.query, before, outcome.rank, outcome.first)
            for outcome in outcomes
            if reciprocal(before := earlier.get((outcome.kind, outcome.query)))
            > reciprocal(outcome.rank)
        ],
        unknown=sorted(evaluator.unknown),
    )


def _save(outcomes: list[Outcome], path: str) -> None:
    """Write a run for later comparison. Its stored key for a query is `request`."""
    rows = [
        {name.replace("query", "request"): value for name, value in vars(outcome).items()}
        for outcome in outcomes
    ]
    Path(path).write_text(json.dumps(rows, indent=1) + "\n")


def _saved_ranks(path: str) -> dict[tuple[str, str], int | None]:
    try:
        return {
            (row["kind"], row["request"]): row["rank"] and int(row["rank"])
            for row in json.loads(read_text(path))
        }
    except (ValueError, KeyError, TypeError):
        raise UsageError(f"{path} is no saved run", "make one with --save") from None
