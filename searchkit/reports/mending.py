"""Finds the queries that fail, the pages that they may mean, and what a synonym would do."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice

from searchkit.errors import QueryError
from searchkit.reports.queries import Log, key_of
from searchkit.search.options import SearchOptions
from searchkit.search.query.stand_ins import LONGEST_RUN, Synonyms
from searchkit.search.results import Answer
from searchkit.search.searcher import Searcher
from searchkit.text import names

NOT_FOUND, WEAK, UNCLICKED, MENDED = "not_found", "weak", "unclicked", "mended"
CLOSED = "closed"  # it finds pages, but none that a visitor with no login may
_BY_WORDS = "found by its words"
MOST_REMEDIES = 3
COMMONEST, MOST_EFFECTS = 500, 10  # queries that a synonym is tried on, and that it is shown with


@dataclass(frozen=True)
class Effect:
    """What synonyms do to a query: its number of results, and its first one's title."""

    query: str
    searches: int
    total_before: int
    total: int
    first_before: str
    first: str


@dataclass(frozen=True)
class Remedy:
    """A page that a failing query may mean, with the reason for thinking so.

    `synonym` is a name of the page that could stand for the query, if it has a short one.
    """

    url: str
    title: str
    reason: str
    synonym: str
    effects: list[Effect]


@dataclass(frozen=True)
class Failure:
    """A query. Its `fault` is "not_found", "weak", "closed", "unclicked" or "mended"."""

    query: str
    searches: int
    clicks: int
    fault: str
    remedies: list[Remedy]


def _answer(searcher: Searcher, query: str) -> Answer:
    try:
        return searcher.search(
            SearchOptions(query, limit=min(MOST_REMEDIES, searcher.config.max_page_size))
        )
    except QueryError:
        return Answer(query, 1)


def _content_terms(searcher: Searcher, text: str) -> set[str]:
    lexicon = searcher.lexicon
    words = " ".join(word for word in key_of(text).split() if word not in lexicon.stop_words)
    return set(next(iter(lexicon.analysers.values())).terms_in(words))


def failures(searcher: Searcher, log: Log, dismissed: list[str], most: int) -> list[Failure]:
    """Return up to `most` that still fail, the commonest first, with the mended ones between."""
    unclicked = log.unclicked() if searcher.config.click_log else Counter[str]()
    failing = set(+log.misses + log.weak + unclicked) - set(map(key_of, dismissed))
    clicks, found = log.clicks_by_query(), list[Failure]()
    clicked = [
        (_content_terms(searcher, key), key, url)
        for (key, url), _ in log.clicks.most_common(COMMONEST)
    ]
    for key in sorted(failing, key=lambda key: (-log.searches[key], key))[:COMMONEST]:
        answer = _answer(searcher, log.spelt(key))
        fault = _fault_of(
            answer, is_unclicked=key in unclicked and not (log.misses[key] or log.weak[key])
        )
        is_public = not searcher.config.require_user and searcher.for_user("").count
        if fault == MENDED and is_public and not _answer(searcher.for_user(""), key).total:
            fault = CLOSED
        remedies = [] if fault in (MENDED, CLOSED) else _remedies(searcher, log, answer, clicked)
        found.append(Failure(answer.query, log.searches[key], clicks[key], fault, remedies))
        if sum(failure.fault != MENDED for failure in found) == most:
            break
    return found


def _fault_of(answer: Answer, is_unclicked: bool) -> str:
    if answer.results and answer.results[0].pinned:
        return MENDED
    if answer.matches == answer.by_meaning:
        return NOT_FOUND
    return WEAK if answer.lacks_words else UNCLICKED if is_unclicked else MENDED


def _remedies(
    searcher: Searcher, log: Log, answer: Answer, clicked: list[tuple[set[str], str, str]]
) -> list[Remedy]:
    terms, pages = _content_terms(searcher, answer.query), dict[str, tuple[str, str]]()
    alike = sorted((row for row in clicked if row[0] & terms), key=lambda row: -len(row[0] & terms))
    for _, key, url in alike[: MOST_REMEDIES - 1]:
        if document := searcher.find(url):
            pages.setdefault(document.address, (document.title, f"clicked for “{log.spelt(key)}”"))
    results = [
        (result, "close in meaning" if result.by_meaning else _BY_WORDS)
        for result in answer.results
    ]
    if answer.suggestion:
        corrected = _answer(searcher, answer.suggestion).results[:1]
        results = [(result, f"found for “{answer.suggestion}”") for result in corrected] + results
    for result, reason in results:
        pages.setdefault(result.url, (result.title, reason))
    remedies: list[Remedy] = []
    for url, (title, reason) in islice(pages.items(), MOST_REMEDIES):
        name = next(iter(names.segments(title)), "")
        is_short = max(len(name.split()), len(answer.query.split())) <= LONGEST_RUN
        is_likely = not remedies or reason != _BY_WORDS  # one word in common makes no synonym
        synonym = name * (
            is_short and is_likely and bool(terms) and not terms <= _content_terms(searcher, name)
        )
        effects = effects_of(searcher, log, [answer.query, synonym]) if synonym else []
        remedies.append(Remedy(url, title, reason, synonym, effects))
    return remedies


def effects_of(searcher: Searcher, log: Log, group: list[str]) -> list[Effect]:
    """Return the commonest queries whose first results the group would change."""
    trial = Searcher(searcher.folder, searcher.config, searcher.index)  # which is not to be closed
    trial.synonyms = Synonyms(trial.lexicon, group)
    wanted = [_content_terms(searcher, name) for name in group]
    touched = (
        (log.spelt(key), times)
        for key, times in log.searches.most_common(COMMONEST)
        if any(map(_content_terms(searcher, key).issuperset, wanted))
    )
    effects = []
    for query, times in islice(touched, MOST_EFFECTS):
        old, new = _answer(searcher, query), _answer(trial, query)
        if old.total != new.total or [r.url for r in old.results] != [r.url for r in new.results]:
            firsts = ("".join(result.title for result in one.results[:1]) for one in (old, new))
            effects.append(Effect(query, times, old.total, new.total, *firsts))
    return effects


def judged(searcher: Searcher, log: Log, pinned: list[tuple[str, str]]) -> str:
    """Return rows of kind, query and right pages. A page that has left the index is left out."""
    rows: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    clicked = [("click", log.spelt(key), url) for (key, url), _ in log.clicks.most_common()]
    for kind, query, url in [*(("pin", *pin) for pin in pinned), *clicked]:
        if query.strip() and searcher.find(url):
            rows[kind, " ".join(query.split())].append(url)
    return "".join(f"{kind}\t{query}\t{' '.join(urls)}\n" for (kind, query), urls in rows.items())
