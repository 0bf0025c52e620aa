"""Lists what the console can change. Each kind of thing has a subject, and a state or None."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from searchkit import Block, Commercial, Edit, Index, Pin
from searchkit.admin import pins, removal
from searchkit.errors import Error, IndexUnavailable, NotFound, QueryError, UsageError
from searchkit.layout import IndexFolder
from searchkit.reports.queries import key_of
from searchkit.search.searcher import Searcher
from searchkit.store.database import CrawlDb
from searchkit.store.removals import had_fetched_page
from searchkit.visitors.proposals_db import site_of

PREFIX = "prefix"
Fields = Mapping[str, str]
Subject = list[str]


class Kind(ABC):
    parts: tuple[str, ...] = ()  # the fields of a filled-in form that name the subject

    def stored_as(self, index: Index, subject: Subject) -> Subject:
        """Return a subject as the index knows it."""
        return subject

    def state_in(self, fields: Fields) -> Any:
        return True

    def is_in(self, actual: Any, wanted: Any) -> bool:
        """Return True if there is nothing to change."""
        return bool(actual == wanted)

    def is_as_seen(self, actual: Any, seen: Any) -> bool:
        return bool(actual == seen)

    def outcome(self, index: Index, subject: Subject, state: Any) -> str:
        """Return what an editor should know of a change's effect, beyond what `describe` says."""
        return ""

    @abstractmethod
    def read(self, index: Index, subject: Subject) -> Any: ...

    @abstractmethod
    def write(self, index: Index, subject: Subject, state: Any) -> None: ...

    @abstractmethod
    def command(self, subject: Subject, state: Any) -> list[str]:
        """Return the command that does the same."""

    @abstractmethod
    def describe(self, edit: Edit) -> str:
        """Return the change in words."""


def json_in(fields: Fields, name: str) -> Any:
    try:
        return json.loads(fields.get(name) or "null")
    except (ValueError, RecursionError):
        raise UsageError("the form is damaged", "load the page again") from None


def _number(fields: Fields, name: str, kind: type) -> Any:
    try:
        return kind(fields.get(name, "").strip() or 0)
    except ValueError:
        raise UsageError(f"the {name} is no number", "write it like 20") from None


class Pins(Kind):
    """The state is `contains`, a title and a text; and perhaps the place among its query's pins."""

    parts = ("query", "url")

    def stored_as(self, index: Index, subject: Subject) -> Subject:
        is_known = self.read(index, subject)  # its page may have moved since
        return subject if is_known else [subject[0], _stored_address(index, subject[1])]

    def state_in(self, fields: Fields) -> Any:
        label = (" ".join(fields.get(name, "").split()) for name in ("title", "text"))
        return [fields.get("contains") == "on", *label]

    @staticmethod
    def state_of(pin: Pin) -> Any:
        return [pin.contains, pin.title, pin.text]

    def read(self, index: Index, subject: Subject) -> Any:
        placed = enumerate(index.pins(subject[0]), 1)
        return next(
            ([*self.state_of(pin), at] for at, pin in placed if pin.url == subject[1]), None
        )

    def is_in(self, actual: Any, wanted: Any) -> bool:
        return bool(actual[: len(wanted)] == wanted if actual and wanted else actual == wanted)

    def is_as_seen(self, actual: Any, seen: Any) -> bool:
        """Any later pin for the query moves this one, and that is no change to it."""
        return self.is_in(actual, seen and seen[:3])

    def outcome(self, index: Index, subject: Subject, state: Any) -> str:
        if not state:
            return ""
        with suppress(QueryError):
            results = index.search(subject[0]).results
            shown = [f"{result.title} ({result.url})" for result in results if result.pinned]
            if len(shown) > 1:
                return f"This query now has {len(shown)} pins, in this order: {'; '.join(shown)}."
        return ""

    def write(self, index: Index, subject: Subject, state: Any) -> None:
        if not state:
            index.unpin(*subject)
            return
        contains, title, text, *place = state
        position = place[0] if place else None if self.read(index, subject) else 1
        index.pin(*subject, contains=contains, title=title, text=text, position=position)

    def command(self, subject: Subject, state: Any) -> list[str]:
        if not state:
            return ["pin", "--remove", "--", *subject]
        values = zip(("title", "text", "position"), [*state[1:], 1], strict=False)
        options = [f"--{name}={value}" for name, value in values if value]
        return ["pin", *(["--contains"] if state[0] else []), *options, "--", *subject]

    def describe(self, edit: Edit) -> str:
        (query, url), state = edit.subject, edit.after
        place = f", in place {state[3]}" if state and state[3:] not in ([], [1]) else ""
        return f"{'Pinned' if state else 'Unpinned'} {url} for “{query}”{place}"


def _stored_address(index: Index, typed: str) -> str:
    """Return the address by which pins and blocks know a page."""
    with Searcher(folder_of(index)) as searcher:
        found = searcher.find(typed)
    return found.url if found else typed if typed.startswith("file:") else pins.outside(typed)


def titles_of(index: Index, urls: Iterable[str]) -> dict[str, str]:
    """Return the titles of the pages that are in the search, of those at these addresses."""
    with suppress(IndexUnavailable), Searcher(folder_of(index)) as searcher:
        return {url: document.title for url, document in searcher.index.find(urls).items()}
    return {}


class Synonyms(Kind):
    def stored_as(self, index: Index, subject: Subject) -> Subject:
        return pins.group_of(subject)

    def read(self, index: Index, subject: Subject) -> Any:
        stored = map(pins.key_of_group, index.synonyms())
        return pins.key_of_group(subject) in stored or None

    def write(self, index: Index, subject: Subject, state: Any) -> None:
        (index.add_synonyms if state else index.remove_synonyms)(*subject)

    def command(self, subject: Subject, state: Any) -> list[str]:
        return ["synonyms", "--", *subject] if state else ["synonyms", "--remove", "--", *subject]

    def describe(self, edit: Edit) -> str:
        return f"{'Added' if edit.after else 'Removed'} the synonyms {' = '.join(edit.subject)}"


class Bonuses(Kind):
    parts = ("url",)

    def state_in(self, fields: Fields) -> Any:
        return _number(fields, "bonus", int) or None

    def read(self, index: Index, subject: Subject) -> Any:
        return index.bonus(subject[0]).bonus or None

    def write(self, index: Index, subject: Subject, state: Any) -> None:
        index.set_bonus(subject[0], state or 0)

    def command(self, subject: Subject, state: Any) -> list[str]:
        return ["change_bonus", "--", subject[0], str(state or 0)]

    def describe(self, edit: Edit) -> str:
        return f"Gave {edit.subject[0]} a bonus of {edit.after or 0}"


class Blocks(Kind):
    """The subject is an address, and then its copies.

    The state is True for one page, and PREFIX for all whose addresses start so.
    """

    parts = ("url",)

    def stored_as(self, index: Index, subject: Subject) -> Subject:
        blocks = {block.url: block for block in index.blocks()}
        url = subject[0] if subject[0] in blocks else _stored_address(index, subject[0])
        if block := blocks.get(url):
            url = block.copy_of or url
            return [url, *(other.url for other in blocks.values() if other.copy_of == url)]
        with suppress(NotFound):  # it may yet be the start of some addresses
            covered = index.remove(url, dry_run=True)
            return list(dict.fromkeys([url, *covered.removed]))
        return [url]

    def state_in(self, fields: Fields) -> Any:
        return PREFIX if fields.get(PREFIX) == "on" else True

    @staticmethod
    def state_of(block: Block) -> Any:
        return PREFIX if block.prefix else True

    def read(self, index: Index, subject: Subject) -> Any:
        blocks = (block for block in index.blocks() if block.url == subject[0])
        return next(map(self.state_of, blocks), None)

    def write(self, index: Index, subject: Subject, state: Any) -> None:
        url, is_prefix = subject[0], state == PREFIX
        with CrawlDb(folder_of(index)) as db:
            if state:
                covered = removal.covered(db, url, is_prefix, block=True)
                with_copies = replace(covered, removed=sorted({*covered.removed, *subject[1:]}))
                removal.remove(db, with_copies, is_prefix)
                return
            is_to_return = self.read(index, subject) != PREFIX and had_fetched_page(db, url)
        index.unblock(url)
        if is_to_return:
            with suppress(Error):  # `outcome` tells that it is not back
                index.fetch_again(url)

    def outcome(self, index: Index, subject: Subject, state: Any) -> str:
        if state is True and subject[0].endswith("/"):
            return "That is one address. Any pages under it stay in the search."
        if state:
            return ""
        if titles_of(index, subject):
            return "It is back in the search."
        return "It is not in the search until a crawl reaches it, or its table is loaded again."

    def command(self, subject: Subject, state: Any) -> list[str]:
        options = {None: ["--unblock"], True: ["--block"], PREFIX: ["--block", "--prefix"]}
        return ["remove", *options[state], "--", subject[0]]

    def describe(self, edit: Edit) -> str:
        url, *copies = edit.subject
        everything = "all under " if PREFIX in (edit.before, edit.after) else ""
        also = f", with its copies: {', '.join(copies)}" if copies else ""
        return f"{'Blocked' if edit.after else 'Unblocked'} {everything}{url}{also}"


class Commercials(Kind):
    """The state is a list of an owner's commercials for a word, each as its HTML and its price."""

    parts = ("word", "owner")

    def state_in(self, fields: Fields) -> Any:
        """A form sets one of them, in the place of that whose HTML was `old`."""
        html = fields.get("html", "").strip()
        if not (html or json_in(fields, "old")):
            raise UsageError("the commercial has no HTML", "write some")
        others = [
            ad
            for ad in json_in(fields, "seen") or ()
            if ad[0] not in (html, json_in(fields, "old"))
        ]
        if html:
            others.append([html, _number(fields, "price", float)])
        return sorted(others) or None

    def read(self, index: Index, subject: Subject) -> Any:
        offers = index.commercials(subject[0])
        return sorted([ad.html, ad.price] for ad in offers if ad.owner == subject[1]) or None

    def write(self, index: Index, subject: Subject, state: Any) -> None:
        word, owner = subject
        wanted = [Commercial(word, html, price, owner) for html, price in state or ()]
        kept = {ad.html for ad in wanted}
        index.add_commercials(wanted)
        index.remove_commercials(
            [ad for ad in index.commercials(word) if ad.owner == owner and ad.html not in kept]
        )

    def command(self, subject: Subject, state: Any) -> list[str]:
        return ["add_commercials" if state else "remove_commercials", "FILE"]

    def describe(self, edit: Edit) -> str:
        before, after = edit.before or [], edit.after or []
        new = [ad[0] for ad in after if ad not in before]
        changed = ", ".join(new or [ad[0] for ad in before if ad not in after])
        return f"{'Set' if new else 'Removed'} a commercial for “{edit.subject[0]}”: {changed}"


class Verdicts(Kind):
    parts = ("url",)

    def read(self, index: Index, subject: Subject) -> Any:
        known = [*index.proposals(), *index.proposals(rejected=True)]
        status = next((proposal.status for proposal in known if proposal.url == subject[0]), "")
        if not status:
            raise NotFound(f"{subject[0]} was not proposed")
        return None if status == "unconfirmed" else status

    def write(self, index: Index, subject: Subject, state: Any) -> None:
        {None: index.reopen, "confirmed": index.confirm, "rejected": index.reject}[state](
            subject[0]
        )

    def outcome(self, index: Index, subject: Subject, state: Any) -> str:
        if state == "confirmed":
            return "" if titles_of(index, subject) else "Its pages come with the next crawl."
        site = site_of(subject[0])
        others = ", ".join(
            proposal.url
            for proposal in index.proposals(rejected=bool(state))
            if proposal.status != "confirmed"
            and proposal.url != subject[0]
            and site_of(proposal.url).startswith(site)
        )
        if state:
            return f"That covers all under {site}" + (f", such as {others}" if others else "")
        return f"These wait too: {others}" if others else ""

    def command(self, subject: Subject, state: Any) -> list[str]:
        return ["proposals", f"--{(state or 'reopen').removesuffix('ed')}={subject[0]}"]

    def describe(self, edit: Edit) -> str:
        return f"{(edit.after or 'reopened').title()} the proposal {edit.subject[0]}"


class Dismissals(Kind):
    parts = ("query",)

    def read(self, index: Index, subject: Subject) -> Any:
        return key_of(subject[0]) in map(key_of, index.dismissed()) or None

    def write(self, index: Index, subject: Subject, state: Any) -> None:
        index.dismiss(subject[0], undo=not state)

    def command(self, subject: Subject, state: Any) -> list[str]:
        return ["mend", f"--{'dismiss' if state else 'recall'}={subject[0]}"]

    def describe(self, edit: Edit) -> str:
        return f"{'Dismissed' if edit.after else 'Recalled'} “{edit.subject[0]}”"


KINDS: dict[str, Kind] = {
    "pin": Pins(),
    "synonyms": Synonyms(),
    "bonus": Bonuses(),
    "block": Blocks(),
    "commercial": Commercials(),
    "verdict": Verdicts(),
    "dismissal": Dismissals(),
}


def folder_of(index: Index) -> IndexFolder:
    return IndexFolder(os.path.dirname(index.path), index.name)
