"""Draws the pages that show how the search does: the overview, what to mend, a trial, and `why`."""

import os
from datetime import datetime
from urllib.parse import unquote

from searchkit import Effect, Failure, Remedy, Result
from searchkit.console import jobs
from searchkit.console.kinds import KINDS, folder_of, titles_of
from searchkit.console.markup import (
    Child,
    Element,
    Session,
    actions,
    address_line,
    field,
    items,
    page_lines,
    page_link,
    quiet,
    tag,
    typed,
)
from searchkit.logs import counted
from searchkit.reports.queries import period, totals_by_day
from searchkit.text.file_types import RECORD_TYPE
from searchkit.visitors.daily_totals import Totals

DAYS = 30
_FAULTS = {
    "not_found": "finds nothing",
    "weak": "its best result lacks a word",
    "closed": "finds only pages that need a login",
    "unclicked": "nobody clicked a result",
}
_ON_MENDED = (
    f"These find pages now. Searches are those of all {DAYS} days. "
    "Where a pin or a synonym has mended a query, its clicks are counted from then on."
)
_PLAIN_PIN = [False, "", ""]


def moment(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC" if time else "never"


def _searches(count: int) -> str:
    return "1 search" if count == 1 else f"{count:,} searches"


def overview(session: Session) -> list[Child]:
    health = session.index.status(quick=True)
    days = totals_by_day(folder_of(session.index), *period(DAYS, None, None))
    figures = {
        "pages": health.documents or 0,
        "searches": sum(totals.searches for totals in days.values()),
        "clicks": sum(totals.clicks for totals in days.values()),
        "failures": sum(totals.failures for totals in days.values()),
    }
    troubles = [*map(str, health.problems), *health.held]
    state = counted(len(troubles), "problem") if troubles else "good"
    waiting = f"{counted(health.proposals or 0, 'proposal')} to decide on"
    return [
        *(tag("p", text, class_="sk-notice sk-error") for text in troubles),
        quiet(f"Health: {state}. Published: {moment(health.published)}."),
        tag(
            "ul",
            *(tag("li", name, tag("strong", f"{count:,}")) for name, count in figures.items()),
            class_="sk-figures",
        ),
        tag("p", tag("a", "See what to mend", href=session.link("mend")))
        if figures["searches"]
        else None,
        tag("p", tag("a", waiting, href=session.link("proposals"))) if health.proposals else None,
        tag("h2", f"The last {DAYS} days", class_="sk-subject"),
        *_chart(days),
        tag("h2", "Crawling", class_="sk-subject"),
        *_crawling(session, health.crawled, health.waiting or 0, bool(health.running["crawl"])),
    ]


def _chart(by_day: dict[str, Totals]) -> list[Child]:
    series = {
        "plain": ("Searches", {day: totals.searches for day, totals in by_day.items()}),
        "indexed": ("Clicks", {day: totals.clicks for day, totals in by_day.items()}),
        "failed": ("Failures", {day: totals.failures for day, totals in by_day.items()}),
    }
    most, width = (
        max(max(days.values()) for _, days in series.values()) or 1,
        100 / len(by_day),
    )
    bars = [
        tag(
            "rect",
            tag("title", f"{day}, {label.lower()}: {count:,}"),
            class_=f"sk-{name}",
            x=f"{width * (at + 0.28 * place):.2f}%",
            y=f"{100 - 100 * count / most:.2f}%",
            width=f"{width * 0.28:.2f}%",
            height=f"{100 * count / most:.2f}%",
        )
        for place, (name, (label, days)) in enumerate(series.items())
        for at, (day, count) in enumerate(days.items())
        if count
    ]
    keys = (tag("span", label, class_=f"sk-key sk-{name}") for name, (label, _) in series.items())
    described = f"Searches, clicks and failures on each day, at most {most:,}"
    return [
        tag("p", *keys, f"at most {most:,} a day", class_="sk-refine"),
        tag("svg", *bars, class_="sk-columns", role="img", aria_label=described),
        tag("p", tag("span", min(by_day)), tag("span", max(by_day)), class_="sk-axis"),
    ]


def _crawling(
    session: Session, crawled: datetime | None, waiting: int, is_crawling: bool
) -> list[Child]:
    job = jobs.last(folder_of(session.index)) if session.token else None
    # The page is loaded again and again while an editor watches a crawl.
    focus = {"tabindex": -1, "autofocus": ""} if session.fields.get("watch") else {}
    if is_crawling or (job and job.is_running):
        session.refreshes = True
        running = f"Running: {counted(waiting, 'page')} still to fetch."
        return [tag("p", running, role="status", **focus)]
    parts: list[Child] = [
        quiet(f"The last crawl: {moment(crawled)}.") if crawled else None,
        session.posting("Crawl again", ["crawl"], do="crawl"),
    ]
    if job:
        endings = {"0": "ended well", "": "was cut off"}
        ending = endings.get(job.status, f"ended with a problem (exit status {job.status})")
        parts += [
            tag("p", tag("code", job.command), f" {ending}.", role="status", **focus),
            tag("pre", job.output),
        ]
    return parts


def to_mend(session: Session) -> list[Child]:
    found = session.index.failures(days=DAYS)
    failing = [_failure(session, failure) for failure in found if failure.fault in _FAULTS]
    mended = [_counts(session, failure, "") for failure in found if failure.fault not in _FAULTS]
    dismissed: list[list[Child]] = [
        [typed(query), actions(session.button("List it again", "dismissal", [query], True, None))]
        for query in session.index.dismissed()
    ]
    return [
        quiet(f"The commonest queries that failed in the last {DAYS} days."),
        items(failing, "There are none."),
        tag("h2", "Mended", class_="sk-subject"),
        items(mended, "None yet."),
        quiet(_ON_MENDED) if mended else None,
        tag("details", tag("summary", "Dismissed"), items(dismissed, "")) if dismissed else None,
    ]


def _counts(session: Session, failure: Failure, remark: str) -> list[Child]:
    counts = f"{_searches(failure.searches)}, {counted(failure.clicks, 'click')}"
    return [
        tag(
            "h2" if remark else "h3",
            tag("a", typed(failure.query), href=session.link("try", q=failure.query)),
        ),
        quiet("; ".join(filter(None, [counts, remark]))),
    ]


def _failure(session: Session, failure: Failure) -> list[Child]:
    query = failure.query
    return [
        *_counts(session, failure, _FAULTS[failure.fault]),
        items(
            [_remedy(session, query, remedy) for remedy in failure.remedies],
            "No page seems to fit.",
        ),
        actions(
            _link_for(session, "Look for its page", "try", query),
            _link_for(session, "Add a synonym", "synonyms", query),
            session.button("Dismiss", "dismissal", [query], None, True),
        ),
    ]


def _link_for(session: Session, label: str, tab: str, query: str) -> Element:
    return tag("a", label, href=session.link(tab, **{"for": query}), aria_label=f"{label}: {query}")


def _remedy(session: Session, query: str, remedy: Remedy) -> list[Child]:
    buttons: list[Child] = [session.button("Pin", "pin", [query, remedy.url], None, _PLAIN_PIN)]
    note = None
    if remedy.synonym:
        label = f"Add the synonym “{remedy.synonym}”"
        buttons.append(session.button(label, "synonyms", [query, remedy.synonym], None, True))
        changed = ", ".join(f"“{effect.query}”" for effect in remedy.effects)
        note = quiet("The synonym changes: ", tag("bdi", changed or "no common query"))
    return [
        tag("p", page_link(remedy.url, remedy.title)),
        quiet(tag("bdi", remedy.reason)),
        address_line(remedy.url),
        actions(*buttons),
        note,
    ]


def _first_result(label: str, title: str, url: str) -> Element:
    return quiet(f"{label}: ", tag("bdi", f"{title} ({unquote(url)})" if url else "none"))


def effects(found: list[Effect]) -> Element:
    rows: list[list[Child]] = [
        [
            tag("p", typed(effect.query), f", {_searches(effect.searches)}"),
            quiet(f"Results: {effect.total_before:,} → {effect.total:,}"),
            _first_result("First now", effect.first_before, effect.url_before),
            _first_result("First with the synonyms", effect.first, effect.url),
        ]
        for effect in found
    ]
    return items(rows, "It changes none of the commonest queries.")


def trial(session: Session) -> list[Child]:
    query, user, meant = (session.fields.get(name, "").strip() for name in ("q", "as", "for"))
    parts: list[Child] = [
        tag("p", "Search for the page that ", typed(meant), " should find, and pin it.")
        if meant
        else None,
        session.asking(
            "Search",
            field("Query", "q", query, type="search", required=""),
            field("As user (* for all pages)", "as", user, placeholder="A visitor with no login"),
            **({"for": meant} if meant else {}),
        ),
    ]
    if not query:
        return parts
    answer = session.index.search(query, explain=True, as_user=None if user == "*" else user)
    also = f" Also searched for: {answer.suggestion}" if answer.has_suggested else ""
    rows = [_result(session, meant or query, result) for result in answer.results]
    return [*parts, quiet(counted(answer.total, "result") + "." + also), items(rows, "")]


def _result(session: Session, query: str, result: Result) -> list[Child]:
    parts = sorted((result.explain or {}).items(), key=lambda part: -abs(part[1]))
    score = " + ".join(f"{name} {part:.3f}" for name, part in parts if round(part, 3))
    url, is_indexed = result.url, result.explain is not None
    head: list[Child] = [
        tag(
            "h2",
            tag("span", "Pinned ", class_="sk-tag") if result.pinned else None,
            page_link(url, result.title),
        ),
        address_line(url),
        tag("p", result.snippet, dir="auto"),
    ]
    if not is_indexed:
        return head
    bonus = session.index.bonus(url).bonus
    fetching = session.posting("Fetch again", ["push", "--", url], about=url, do="fetch", url=url)
    why = "Why is it indexed?"
    more = tag(
        "details",
        tag("summary", "More", aria_label=f"More: {url}"),
        session.posting(
            "Set",
            ["change_bonus", "--", url, "BONUS"],
            field("Bonus for all queries, in thousandths", "bonus", bonus, type="number"),
            about=f"the bonus of {url}",
            do="bonus",
            url=url,
            seen=str(bonus or "null"),
        ),
        actions(
            None if result.type == RECORD_TYPE else fetching,
            session.button("Remove and block", "block", [url], None, True),
            tag("a", why, href=session.link("reports", q=url), aria_label=f"{why} {url}"),
        ),
    )
    pins = KINDS["pin"]
    state, pin = pins.read(session.index, pins.stored_as(session.index, [query, url])), None
    if not state:
        pin = session.button(f"Pin for “{query}”", "pin", [query, url], None, _PLAIN_PIN)
    elif state[3] > 1:
        pin = session.button("Put first", "pin", [query, url], state, [*state[:3], 1])
    return [*head, quiet(f"Score {result.score:.3f} = {score or 0}"), actions(pin), more]


def reports(session: Session) -> list[Child]:
    names = {"sestat": "Searches", "servrep": "Sites", "sitechk": "Broken links"}
    links = (
        tag("li", tag("a", label, href=f"{name}.cgi?index={session.index.name}"))
        for name, label in names.items()
    )
    url = session.fields.get("q", "").strip()
    parts: list[Child] = [
        tag("ul", *links),
        tag("h2", "Why is a page in the search, or not?", class_="sk-subject"),
    ]
    if not os.access(folder_of(session.index).crawl_db, os.W_OK):
        return [*parts, session.posting("Ask", ["why", "URL"])]
    parts.append(session.asking("Ask", field("Address", "q", url, required="")))
    if url:
        found = session.index.why(url)
        facts = {
            "Cure": found.cure,
            "Found as": found.found_as,
            "Last checked": found.checked and moment(found.checked),
            "Who may find it": "; ".join(found.readers),
            "Reached by": " → ".join(found.path),
            "The nearest known address": found.nearest,
        }
        parts += page_lines(found.url, titles_of(session.index, [found.url]).get(found.url, ""))
        parts.append(tag("p", f"{found.why[:1].upper()}{found.why[1:]}.", role="status"))
        parts += [quiet(f"{name}: {text}") for name, text in facts.items() if text]
    return parts
