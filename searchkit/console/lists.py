"""Draws the pages that list what editors have set, each with its forms."""

import json
import re
from collections import Counter, defaultdict

from searchkit import Commercial, Edit, Pin
from searchkit.admin.pins import group_of
from searchkit.admin.proposals import waiting
from searchkit.console.kinds import KINDS, PREFIX, Blocks, Pins, folder_of, titles_of
from searchkit.console.markup import (
    Child,
    Element,
    Session,
    actions,
    field,
    items,
    page_lines,
    page_link,
    quiet,
    switch,
    tag,
    typed,
)
from searchkit.console.reviewing import effects, moment
from searchkit.search.curation import pin_key

MOST_SHOWN = 200
_PINNING = ["pin", "QUERY", "URL"]


def _adding(title: str, *form: Child) -> list[Child]:
    return [tag("h2", title, class_="sk-subject"), *form]


def _changing(form: Element) -> Element:
    return tag("details", tag("summary", "Change"), form)


def _pin_fields(pin: Pin) -> list[Child]:
    return [
        field("Title (needed for another site)", "title", pin.title),
        field("Text", "text", pin.text),
        switch("For every query that holds these words", "contains", pin.contains),
    ]


def pins(session: Session) -> list[Child]:
    rows: list[list[Child]] = []
    listed, above = session.index.pins(), Counter[str]()
    titles = titles_of(session.index, [pin.url for pin in listed])
    for pin in listed:
        state, subject = Pins.state_of(pin), [pin.query, pin.url]
        hidden = {"query": pin.query, "url": pin.url, "seen": json.dumps(state)}
        heading = tag("p", tag("a", typed(pin.query), href=session.link("try", q=pin.query)))
        if pin.contains:
            heading.append(tag("span", " and any query that holds it"))
        buttons = [session.button("Delete", "pin", subject, state, None)]
        if earlier := above[pin_key(pin.query)]:
            heading.append(tag("span", f", in place {earlier + 1}"))
            buttons.append(session.button("Put first", "pin", subject, state, [*state, 1]))
        above[pin_key(pin.query)] += 1
        about = ", ".join(subject)
        form = session.posting("Save", _PINNING, *_pin_fields(pin), about=about, do="pin", **hidden)
        title = pin.title or titles.get(pin.url, "")
        is_idle = not (pin.title or pin.url in titles)
        idle = (
            quiet("Its page is not in the search, so the pin shows nothing.") if is_idle else None
        )
        lines = [heading, *page_lines(pin.url, title), idle]
        rows.append([*lines, actions(*buttons), _changing(form)])
    inputs = [field("Query", "query", required=""), field("Address", "url", required="")]
    form = session.posting("Add", _PINNING, *inputs, *_pin_fields(Pin("", "")), do="pin")
    return [items(rows, "No page is pinned."), *_adding("Add a pin", form)]


def synonyms(session: Session) -> list[Child]:
    rows: list[list[Child]] = [
        [
            tag("p", tag("bdi", " = ".join(group))),
            actions(session.button("Delete", "synonyms", group, True, None)),
        ]
        for group in session.index.synonyms()
    ]
    words = session.fields.get("q", "")
    start = f"{meant}, " if (meant := session.fields.get("for")) else ""
    box = field("Words or phrases, with commas between", "q", words or start, required="")
    parts = _adding("Add synonyms", session.asking("Preview", box))
    if words and "done" not in session.fields:
        group = group_of(re.split("[,，、،;]", words))
        parts += [
            tag("div", effects(session.index.try_synonyms(*group)), tabindex=-1, autofocus=""),
            session.button("Save", "synonyms", group, None, True),
        ]
    return [items(rows, "There are none, apart from any in searchd.cnf."), *parts]


def _commercial_fields(ad: Commercial | None) -> list[Child]:
    return [
        field("HTML", "html", ad.html if ad else "", required=""),
        field("Price", "price", f"{ad.price:.12g}" if ad else "", type="number", step="any", min=0),
    ]


def commercials(session: Session) -> list[Child]:
    kind, adding = KINDS["commercial"], ["add_commercials", "FILE"]
    rows: list[list[Child]] = []
    for ad in session.index.commercials():
        seen = kind.read(session.index, [ad.word, ad.owner])
        about = f"{ad.word}, {ad.html}"
        left = [other for other in seen if other[0] != ad.html] or None
        subject = {
            "word": ad.word,
            "owner": ad.owner,
            "old": json.dumps(ad.html),
            "seen": json.dumps(seen),
        }
        odds = f", price {ad.price:.12g}, shown {ad.odds:.0%} of the time"
        lines = [
            tag("p", typed(ad.word), odds),
            quiet(tag("bdi", ad.owner), " ", tag("code", ad.html)),
        ]
        delete = session.button("Delete", "commercial", [ad.word, ad.owner], seen, left, about)
        inputs = _commercial_fields(ad)
        form = session.posting("Save", adding, *inputs, about=about, do="commercial", **subject)
        rows.append([*lines, actions(delete), _changing(form)])
    inputs = [
        field("Word", "word", required=""),
        field("Owner", "owner"),
        *_commercial_fields(None),
    ]
    return [
        items(rows, "There are none."),
        *_adding("Add a commercial", session.posting("Add", adding, *inputs, do="commercial")),
    ]


def proposals(session: Session) -> list[Child]:
    index = session.index
    known: dict[str, str | None] = dict.fromkeys(waiting(folder_of(index)))
    if session.token:
        listed = [*index.proposals(), *index.proposals(rejected=True)]
        known = {proposal.url: None for proposal in listed if proposal.status == "unconfirmed"}
        known |= {proposal.url: proposal.status for proposal in listed if proposal.url not in known}
    titles = titles_of(index, list(known)[:MOST_SHOWN])
    labels = {"confirmed": "Confirm", "rejected": "Reject"}
    rows: list[list[Child]] = [
        [
            *page_lines(url, titles.get(url, "")),
            quiet(status or "waits"),
            actions(
                *(
                    session.button(label, "verdict", [url], status, verdict)
                    for verdict, label in labels.items()
                    if verdict != status
                )
            ),
        ]
        for url, status in list(known.items())[:MOST_SHOWN]
    ]
    return [
        quiet("Each crawl fetches the sites that are confirmed."),
        items(rows, "No site was proposed."),
    ]


def blocks(session: Session) -> list[Child]:
    found = sorted(session.index.blocks(), key=lambda block: block.since, reverse=True)
    copies = defaultdict[str | None, list[str]](list)
    for block in found:
        copies[block.copy_of].append(block.url)
    rows: list[list[Child]] = [
        [
            *page_lines(block.url, ""),
            *(quiet("With the copy ", page_link(copy)) for copy in copies[block.url]),
            quiet("With all under it. " if block.prefix else "", f"Since {moment(block.since)}"),
            actions(session.button("Unblock", "block", [block.url], Blocks.state_of(block), None)),
        ]
        for block in found
        if not block.copy_of
    ]
    inputs = [field("Address", "url", required=""), switch("With all under it", PREFIX)]
    form = session.posting("Remove and block", ["remove", "--block", "URL"], *inputs, do="block")
    return [items(rows, "No address is blocked."), *_adding("Block a page", form)]


def edit_with_undo(session: Session, edit: Edit) -> list[Child]:
    description = KINDS[edit.kind].describe(edit)
    return [
        tag("p", tag("bdi", description)),
        quiet(tag("bdi", edit.author), f", {moment(edit.time)}"),
        actions(session.posting("Undo", [], about=description, do="undo", edit=str(edit.id))),
    ]


def changes(session: Session) -> list[Child]:
    if not session.token:
        return [session.posting("List them", ["mend", "--edits"])]
    rows = [edit_with_undo(session, edit) for edit in session.index.edits()[:MOST_SHOWN]]
    return [items(rows, "Nothing has been changed here yet.")]
