"""Finds the queries that fail, the pages that they may mean, and what a synonym would do."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nsmallest
from itertools import islice

from searchkit.errors import QueryError
from searchkit.reports.queries import Log, key_of
from searchkit.search.curation import pin_key
from searchkit.search.options import EVERYTHING, SearchOptions
from searchkit.search.query.stand_ins import LONGEST_RUN, Synonyms
from searchkit.search.results import Answer
from searchkit.search.searcher import Searcher
from searchkit.text import names

NOT_FOUND, WEAK, UNCLICKED, MENDED = "not_found", "weak", "unclicked", "mended"
CLOSED = "closed"  # it finds pages, but none that a visitor with no login may
MOST_REMEDIES = 3
LEAST_CLICKS, LEAST_SHARE = 3, 0.75  # on one page, of those for a query, to offer a synonym
COMMONEST, MOST_EFFECTS = 500, 10  # queries that a synonym is tried on, and that it is shown with


@dataclass(frozen=True)
class Effect:
    """What synonyms do to a query: its number of results, and its first one's title and address."""

    query: str
    searches: int
    total_before: int
    total: int
    first_before: str
    first: str
    url_before: str = ""
    url: str = ""


@dataclass(frozen=True)
class Remedy:
    """A page that a failing query may mean, with the reason for thinking so.

    `synonym` is a name of the page that could stand for the query, if the clicks say so.
    """

    url: str
    title: str
    reason: str
    synonym: str
    effects: list[Effect]


@dataclass(frozen=True)
class Failure:
    """A query. Its `fault` is "not_found", "weak", "closed", "unclicked" or "mended".

    Of one that a pin or a synonym has mended, only the `clicks` since then are counted.
    """

    query: str
    searches: int
    clicks: int
    fault: str
    remedies: list[Remedy]


def _answer(searcher: Searcher, query: str, most: int = MOST_REMEDIES) -> Answer:
    try:
        return searcher.search(SearchOptions(query, limit=min(most, searcher.config.max_page_size)))
    except QueryError:
        return Answer(query, 1)


def _content_terms(searcher: Searcher, text: str) -> set[str]:
    lexicon = searcher.lexicon
    words = " ".join(word for word in key_of(text).split() if word not in lexicon.stop_words)
    return set(next(iter(lexicon.analysers.values())).terms_in(words))


def failures(
    searcher: Searcher, log: Log, dismissed: list[str], in_force: list[tuple[str, str]], most: int
) -> list[Failure]:
    """Return up to `most` that still fail, the commonest first, with all mended ones between.

    `in_force` has each pin's query and address, and each synonym with no address.
    """
    unclicked = log.unclicked() if searcher.config.click_log else Counter[str]()
    failed = {*log.misses, *log.weak, *unclicked}
    clicks, history = log.clicks_by_query(), _History(searcher, log, in_force)
    pins = {pin_key(query) for query, url in in_force if url}
    mended = {key for key in log.searches if pin_key(key) in pins} if pins else set()
    for key in _commonest(log, log.searches) if log.mendings else ():
        # A click since the mending must not hide that there was none before it.
        if (since := history.clicks_since(key)) is not None and (
            key in failed or since == clicks[key]
        ):
            mended.add(key)
    left_out = {*map(key_of, dismissed), EVERYTHING}  # which only browses
    clicked = [
        (_content_terms(searcher, key), key, url)
        for (key, url), _ in log.clicks.most_common(COMMONEST)
    ]
    public = searcher.for_user("")
    is_partly_public = public is not searcher and not searcher.config.require_user and public.count
    found, room = list[Failure](), most
    candidates = {*_commonest(log, failed - left_out), *_commonest(log, mended - left_out)}
    for key in _commonest(log, candidates, len(candidates)):
        if not (room or key in mended):
            continue
        answer = _answer(searcher, log.spelt(key), most=1)
        since = history.clicks_since(key)
        # A search that failed otherwise gave no fair chance of a click.
        fault = _fault_of(answer, is_unclicked=since is None and unclicked[key] > log.weak[key])
        if fault == MENDED and is_partly_public and not _answer(public, key, most=1).total:
            fault = CLOSED
        if fault == MENDED:
            count = clicks[key] if since is None else since
            found.append(Failure(answer.query, log.searches[key], count, fault, []))
        elif room:
            remedies = [] if fault == CLOSED else _remedies(searcher, log, answer.query, clicked)
            found.append(Failure(answer.query, log.searches[key], clicks[key], fault, remedies))
            room -= 1
    return found


def _commonest(log: Log, keys: Iterable[str], most: int = COMMONEST) -> list[str]:
    return nsmallest(most, keys, key=lambda key: (-log.searches[key], key))


class _History:
    """The pins and the synonyms that were made in a log's period, and still hold."""

    def __init__(self, searcher: Searcher, log: Log, in_force: list[tuple[str, str]]) -> None:
        self.searcher, self.mendings = searcher, log.mendings
        held = {(pin_key(query), url) for query, url in in_force}
        self.terms = {
            place: _content_terms(searcher, mending.key)
            for place, mending in enumerate(log.mendings)
            if (pin_key(mending.key), mending.url) in held
        }

    def clicks_since(self, key: str) -> int | None:
        """Return a query's clicks since the first that acts on it; None if there is none."""
        asked = _content_terms(self.searcher, key)
        for place, terms in self.terms.items():
            mending = self.mendings[place]
            fits = terms <= asked if mending.contains else terms == asked
            if mending.key == key or (terms and fits):
                return sum(later.clicks[key] for later in self.mendings[place:])
        return None


def _fault_of(answer: Answer, is_unclicked: bool) -> str:
    if answer.results and answer.results[0].pinned:
        return MENDED
    if answer.matches == answer.by_meaning:
        return NOT_FOUND
    return WEAK if answer.lacks_words else UNCLICKED if is_unclicked else MENDED


def _remedies(
    searcher: Searcher, log: Log, query: str, clicked: list[tuple[set[str], str, str]]
) -> list[Remedy]:
    answer = _answer(searcher, query)
    terms, pages = _content_terms(searcher, query), dict[str, tuple[str, str]]()
    alike = sorted((row for row in clicked if row[0] & terms), key=lambda row: -len(row[0] & terms))
    for _, key, url in alike[: MOST_REMEDIES - 1]:
        if document := searcher.find(url):
            pages.setdefault(document.address, (document.title, f"clicked for “{log.spelt(key)}”"))
    results = [
        (result, "close in meaning" if result.by_meaning else "found by its words")
        for result in answer.results
    ]
    if answer.suggestion:
        corrected = _answer(searcher, answer.suggestion).results[:1]
        results = [(result, f"found for “{answer.suggestion}”") for result in corrected] + results
    for result, reason in results:
        pages.setdefault(result.url, (result.title, reason))
    remedies: list[Remedy] = []
    for url, (title, reason) in islice(pages.items(), MOST_REMEDIES):
        synonym = _synonym(searcher, log, query, url, title)
        effects = effects_of(searcher, log, [query, synonym]) if synonym else []
        remedies.append(Remedy(url, title, reason, synonym, effects))
    return remedies


def _synonym(searcher: Searcher, log: Log, query: str, url: str, title: str) -> str:
    """Return a page's name, if visitors have shown that the query means that page.

    A word in common, or a likeness of meaning, is no evidence for a rule on every query.
    """
    key, name = key_of(query), next(iter(names.segments(title)), "")
    chosen = log.clicks[key, url]
    if chosen < LEAST_CLICKS or chosen < LEAST_SHARE * log.clicks_by_query()[key]:
        return ""
    titles = (result.title for result in _answer(searcher, name).results if result.url != url)
    if any(name in names.segments(other)[:1] for other in titles):
        return ""  # it names other pages too
    terms = _content_terms(searcher, query)
    is_short = max(len(name.split()), len(query.split())) <= LONGEST_RUN
    return name if is_short and not terms <= _content_terms(searcher, name) else ""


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
            urls = ("".join(result.url for result in one.results[:1]) for one in (old, new))
            effects.append(Effect(query, times, old.total, new.total, *firsts, *urls))
    return effects


def judged(searcher: Searcher, log: Log, pinned: list[tuple[str, str]]) -> str:
    """Return rows of kind, query and right pages. A page that has left the index is left out."""
    rows: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    clicked = [("click", log.spelt(key), url) for (key, url), _ in log.clicks.most_common()]
    for kind, query, url in [*(("pin", *pin) for pin in pinned), *clicked]:
        if query.strip() and searcher.find(url):
            rows[kind, " ".join(query.split())].append(url)
    return "".join(f"{kind}\t{query}\t{' '.join(urls)}\n" for (kind, query), urls in rows.items())
