"""Draws the pages that show how the search does: the overview, what to mend, a trial, and `why`."""

import os
from datetime import datetime

from searchkit import Effect, Failure, QueryReport, Remedy, Result
from searchkit.console import jobs
from searchkit.console.changes import folder_of
from searchkit.console.markup import (
    Child,
    Desk,
    Element,
    actions,
    field,
    items,
    page_link,
    quiet,
    tag,
    typed,
)
from searchkit.logs import counted

DAYS = 30
_FAULTS = {
    "not_found": "finds nothing",
    "weak": "its best result lacks a word",
    "closed": "finds only pages that need a login",
    "unclicked": "nobody clicked a result",
}
_PLAIN_PIN = [False, "", ""]


def moment(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC" if time else "never"


def _searches(count: int) -> str:
    return f"{count:,} search" + "es" * (count != 1)


def overview(desk: Desk) -> list[Child]:
    health, report = desk.index.status(quick=True), desk.index.queries(days=DAYS, limit=1)
    failures = sum(report.failures_by_day.values())
    figures = {
        "pages": health.documents or 0,
        "searches": report.searches,
        "clicks": report.clicks,
        "failures": failures,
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
        tag("p", tag("a", "See what to mend", href=desk.link("mend"))) if report.searches else None,
        tag("p", tag("a", waiting, href=desk.link("proposals"))) if health.proposals else None,
        tag("h2", f"The last {DAYS} days", class_="sk-subject"),
        *_chart(report),
        tag("h2", "Crawling", class_="sk-subject"),
        *_crawling(desk, health.crawled, health.waiting or 0, bool(health.running["crawl"])),
    ]


def _chart(report: QueryReport) -> list[Child]:
    series = {
        "plain": ("Searches", report.days),
        "indexed": ("Clicks", report.clicks_by_day),
        "failed": ("Failures", report.failures_by_day),
    }
    most, width = (
        max(max(days.values()) for _, days in series.values()) or 1,
        100 / len(report.days),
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
        tag("p", tag("span", str(report.first)), tag("span", str(report.last)), class_="sk-axis"),
    ]


def _crawling(desk: Desk, crawled: datetime | None, waiting: int, is_crawling: bool) -> list[Child]:
    job = jobs.last(folder_of(desk.index)) if desk.token else None
    if is_crawling or (job and job.is_running):
        desk.refreshes = True
        return [tag("p", f"Running: {counted(waiting, 'page')} still to fetch.", role="status")]
    parts: list[Child] = [
        quiet(f"The last crawl: {moment(crawled)}.") if crawled else None,
        desk.posting("Crawl again", ["crawl"], do="crawl"),
    ]
    if job:
        endings = {"0": "ended well", "": "was cut off"}
        ending = endings.get(job.status, f"ended with a problem (exit status {job.status})")
        parts += [
            tag("p", tag("code", job.command), f" {ending}.", role="status"),
            tag("pre", job.output),
        ]
    return parts


def to_mend(desk: Desk) -> list[Child]:
    found = desk.index.failures(days=DAYS)
    failing = [_failure(desk, failure) for failure in found if failure.fault in _FAULTS]
    mended = [_counts(desk, failure, "") for failure in found if failure.fault not in _FAULTS]
    dismissed: list[list[Child]] = [
        [typed(query), actions(desk.button("List it again", "dismissal", [query], True, None))]
        for query in desk.index.dismissed()
    ]
    return [
        quiet(f"The commonest queries that failed in the last {DAYS} days."),
        items(failing, "There are none."),
        tag("h2", "Mended", class_="sk-subject"),
        items(mended, "None yet."),
        tag("details", tag("summary", "Dismissed"), items(dismissed, "")) if dismissed else None,
    ]


def _counts(desk: Desk, failure: Failure, remark: str) -> list[Child]:
    counts = f"{_searches(failure.searches)}, {counted(failure.clicks, 'click')}"
    return [
        tag(
            "h2" if remark else "h3",
            tag("a", typed(failure.query), href=desk.link("try", q=failure.query)),
        ),
        quiet("; ".join(filter(None, [counts, remark]))),
    ]


def _failure(desk: Desk, failure: Failure) -> list[Child]:
    query = failure.query
    return [
        *_counts(desk, failure, _FAULTS[failure.fault]),
        items(
            [_remedy(desk, query, remedy) for remedy in failure.remedies], "No page seems to fit."
        ),
        actions(
            tag("a", "Look for its page", href=desk.link("try", **{"for": query})),
            desk.button("Dismiss", "dismissal", [query], None, True),
        ),
    ]


def _remedy(desk: Desk, query: str, remedy: Remedy) -> list[Child]:
    buttons: list[Child] = [desk.button("Pin", "pin", [query, remedy.url], None, _PLAIN_PIN)]
    note = None
    if remedy.synonym:
        label = f"Add the synonym “{remedy.synonym}”"
        buttons.append(desk.button(label, "synonyms", [query, remedy.synonym], None, True))
        changed = ", ".join(f"“{effect.query}”" for effect in remedy.effects)
        note = quiet("The synonym changes: ", tag("bdi", changed or "no common query"))
    return [
        tag("p", page_link(remedy.url, remedy.title)),
        quiet(tag("bdi", remedy.reason)),
        actions(*buttons),
        note,
    ]


def effects(found: list[Effect]) -> Element:
    rows: list[list[Child]] = [
        [
            tag("p", typed(effect.query), f", {_searches(effect.searches)}"),
            quiet(
                f"Results: {effect.total_before:,} → {effect.total:,}. First: ",
                tag("bdi", effect.first_before or "none"),
                " → ",
                tag("bdi", effect.first or "none"),
            ),
        ]
        for effect in found
    ]
    return items(rows, "It changes none of the commonest queries.")


def trial(desk: Desk) -> list[Child]:
    query, user, meant = (desk.fields.get(name, "").strip() for name in ("q", "as", "for"))
    parts: list[Child] = [
        tag("p", "Search for the page that ", typed(meant), " should find, and pin it.")
        if meant
        else None,
        desk.asking(
            "Search",
            field("Query", "q", query, type="search", required=""),
            field("As user (* for all pages)", "as", user, placeholder="A visitor with no login"),
            **({"for": meant} if meant else {}),
        ),
    ]
    if not query:
        return parts
    answer = desk.index.search(query, explain=True, as_user=None if user == "*" else user)
    also = f" Also searched for: {answer.suggestion}" * answer.has_suggested
    rows = [_result(desk, meant or query, result) for result in answer.results]
    return [*parts, quiet(counted(answer.total, "result") + "." + also), items(rows, "")]


def _result(desk: Desk, query: str, result: Result) -> list[Child]:
    parts = sorted((result.explain or {}).items(), key=lambda part: -abs(part[1]))
    score = " + ".join(f"{name} {part:.3f}" for name, part in parts if round(part, 3))
    url, is_indexed = result.url, result.explain is not None
    head: list[Child] = [
        tag(
            "h2",
            tag("span", "Pinned ", class_="sk-tag") if result.pinned else None,
            page_link(url, result.title),
        ),
        tag("p", result.snippet, dir="auto"),
    ]
    if not is_indexed:
        return head
    bonus = desk.index.bonus(url).bonus
    more = tag(
        "details",
        tag("summary", "More"),
        desk.posting(
            "Set",
            ["change_bonus", "--", url, "BONUS"],
            field("Bonus for all queries, in thousandths", "bonus", bonus, type="number"),
            do="bonus",
            url=url,
            seen=str(bonus or "null"),
        ),
        actions(
            desk.posting("Fetch again", ["push", "--", url], do="fetch", url=url),
            desk.button("Remove and block", "block", [url], None, True),
            tag("a", "Why is it indexed?", href=desk.link("reports", q=url)),
        ),
    )
    is_pinned = result.pinned and query == desk.fields["q"].strip()
    pin = (
        None
        if is_pinned
        else desk.button(f"Pin for “{query}”", "pin", [query, url], None, _PLAIN_PIN)
    )
    return [*head, quiet(f"Score {result.score:.3f} = {score or 0}"), actions(pin), more]


def reports(desk: Desk) -> list[Child]:
    names = {"sestat": "Searches", "servrep": "Sites", "sitechk": "Broken links"}
    links = (
        tag("li", tag("a", label, href=f"{name}.cgi?index={desk.index.name}"))
        for name, label in names.items()
    )
    url = desk.fields.get("q", "").strip()
    parts: list[Child] = [
        tag("ul", *links),
        tag("h2", "Why is a page in the search, or not?", class_="sk-subject"),
    ]
    if not os.access(folder_of(desk.index).crawl_db, os.W_OK):
        return [*parts, desk.posting("Ask", ["why", "URL"])]
    parts.append(desk.asking("Ask", field("Address", "q", url, required="")))
    if url:
        found = desk.index.why(url)
        facts = {
            "Cure": found.cure,
            "Found as": found.found_as,
            "Last checked": found.checked and moment(found.checked),
            "Who may find it": "; ".join(found.readers),
            "Reached by": " → ".join(found.path),
            "The nearest known address": found.nearest,
        }
        parts.append(tag("p", page_link(found.url), f": {found.why}.", role="status"))
        parts += [quiet(f"{name}: {text}") for name, text in facts.items() if text]
    return parts
