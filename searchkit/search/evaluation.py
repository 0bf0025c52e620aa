"""Scores the ranking against judged queries."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from searchkit.config.grammar import read_text
from searchkit.errors import QueryError, UsageError
from searchkit.search.params import SearchParams
from searchkit.search.results import Hit
from searchkit.search.searcher import Searcher

DEPTH = 10


@dataclass(frozen=True)
class Judged:
    kind: str
    query: str
    pages: dict[str, int]  # the grade of each right page
    sections: set[str]


@dataclass(frozen=True)
class Outcome:
    kind: str
    query: str
    rank: int | None  # of the first right page
    ndcg: float
    first: str | None
    right_section: bool | None  # None unless the first hit is right and a section was judged


def read_judged(path: str) -> list[Judged]:
    """Rows of kind, request and right pages, separated by tabs. `page^3` gives a page a grade."""
    judged = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        if len(cells) != 3 or not all(cells):
            raise UsageError(
                f"{path}:{number}: a row is kind, request and right pages, separated by tabs"
            )
        pages, sections = {}, set()
        for written in cells[2].split():
            address, caret, grade = written.rpartition("^")
            address, grade = (address, grade) if caret and grade.isdecimal() else (written, "1")
            pages[address.partition("#")[0]] = int(grade)
            sections |= {unquote(address)} if "#" in address else set()
        judged.append(Judged(cells[0].lower(), cells[1], pages, sections))
    if not judged:
        raise UsageError(f"{path} holds no judged query", "a row is kind, request and right pages")
    return judged


class Evaluator:
    def __init__(self, searcher: Searcher, mode: str, rank: str) -> None:
        self.searcher = searcher
        self.mode = mode
        self.rank = rank
        self.unknown: set[str] = set()
        # Every tail of every address, with the shortest address that has it.
        self._by_tail: dict[str, str] = {}
        for header in sorted(searcher.headers(), key=lambda each: -len(each.url)):
            parts = unquote(header.url).split("/")
            self._by_tail.update(("/".join(parts[at:]), header.url) for at in range(3, len(parts)))

    def _address(self, page: str) -> str:
        found = self.searcher.find(page) if "://" in page else None
        url = (
            found.url if found else self._by_tail.get(unquote(page).removeprefix("./").lstrip("/"))
        )
        if url is None:
            self.unknown.add(page)
        return url or page

    def outcome(self, judged: Judged) -> Outcome:
        params = SearchParams(judged.query, self.mode, DEPTH)
        params.rank = self.rank
        try:
            hits = self.searcher.search(params).hits
        except QueryError:
            hits = []
        grades = {self._address(page): grade for page, grade in judged.pages.items()}
        gains = [grades.get(hit.header.url, 0) for hit in hits]
        rank = next((at for at, gain in enumerate(gains, 1) if gain), None)
        ideal = _discounted(sorted(grades.values(), reverse=True)[:DEPTH])
        section = self._right_section(judged, hits[0]) if rank == 1 else None
        first = hits[0].header.url if hits else None
        return Outcome(
            judged.kind, judged.query, rank, _discounted(gains) / (ideal or 1), first, section
        )

    def _right_section(self, judged: Judged, hit: Hit) -> bool | None:
        pairs = (section.split("#", 1) for section in judged.sections)
        anchors = {anchor for page, anchor in pairs if self._address(page) == hit.header.url}
        return unquote(hit.section_url.partition("#")[2]) in anchors if anchors else None


def _discounted(gains: Iterable[int]) -> float:
    return sum(gain / math.log2(at + 1) for at, gain in enumerate(gains, 1))


def reciprocal(rank: int | None) -> float:
    return 1 / rank if rank else 0


def summary(outcomes: list[Outcome]) -> dict[str, float | int | None]:
    count = len(outcomes)
    sections = [each.right_section for each in outcomes if each.right_section is not None]
    return {
        "queries": count,
        "mrr": round(sum(reciprocal(each.rank) for each in outcomes) / count, 4),
        "ndcg": round(sum(each.ndcg for each in outcomes) / count, 4),
        "success": round(sum(each.rank == 1 for each in outcomes) / count, 4),
        "section": round(sum(sections) / len(sections), 4) if sections else None,
    }
