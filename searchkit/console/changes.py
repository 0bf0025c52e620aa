"""Lists what the console can change. Each kind of thing has a subject, and a state or None.

A change notes the state before it, so its undo is one more change. It goes ahead only if the state
is still what its editor saw, so no editor overwrites another.
"""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from searchkit import Commercial, Edit, Index, Pin
from searchkit.admin.curation import edits, pins, synonyms
from searchkit.console import jobs
from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import Busy, NotFound, UsageError
from searchkit.layout import IndexFolder
from searchkit.reports.queries import key_of
from searchkit.search.searcher import Searcher
from searchkit.storage import locks

LOCK = "console.lock"
Fields = Mapping[str, str]
Subject = list[str]


class Kind(ABC):
    parts: tuple[str, ...] = ()  # the fields of a filled-in form that name the subject

    def stored_as(self, index: Index, subject: Subject) -> Subject:
        """Return a subject as the index knows it."""
        return subject

    def state_in(self, fields: Fields) -> Any:
        return True

    @abstractmethod
    def read(self, index: Index, subject: Subject) -> Any: ...

    @abstractmethod
    def write(self, index: Index, subject: Subject, state: Any) -> None: ...

    @abstractmethod
    def command(self, subject: Subject, state: Any) -> list[str]:
        """Return the command that does the same."""

    @abstractmethod
    def told(self, subject: Subject, state: Any) -> str:
        """Return the change in words."""


def _json(fields: Fields, name: str) -> Any:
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
        return next(
            (self.state_of(pin) for pin in index.pins(subject[0]) if pin.url == subject[1]), None
        )

    def write(self, index: Index, subject: Subject, state: Any) -> None:
        if state:
            index.pin(*subject, contains=state[0], title=state[1], text=state[2])
        else:
            index.unpin(*subject)

    def command(self, subject: Subject, state: Any) -> list[str]:
        if not state:
            return ["pin", "--remove", "--", *subject]
        labels = [
            f"--{name}={text}"
            for name, text in zip(("title", "text"), state[1:], strict=True)
            if text
        ]
        return ["pin", *["--contains"] * state[0], *labels, "--", *subject]

    def told(self, subject: Subject, state: Any) -> str:
        return f"{'Pinned' if state else 'Unpinned'} {subject[1]} for “{subject[0]}”"


def _stored_address(index: Index, typed: str) -> str:
    """Return the address by which pins and blocks know a page."""
    with Searcher(folder_of(index)) as searcher:
        found = searcher.find(typed)
    return found.url if found else typed if typed.startswith("file:") else pins.outside(typed)


class Synonyms(Kind):
    def stored_as(self, index: Index, subject: Subject) -> Subject:
        return synonyms.group_of(subject)

    def read(self, index: Index, subject: Subject) -> Any:
        stored = map(synonyms.key_of_group, index.synonyms())
        return synonyms.key_of_group(subject) in stored or None

    def write(self, index: Index, subject: Subject, state: Any) -> None:
        (index.add_synonyms if state else index.remove_synonyms)(*subject)

    def command(self, subject: Subject, state: Any) -> list[str]:
        return ["synonyms", *["--remove"] * (not state), "--", *subject]

    def told(self, subject: Subject, state: Any) -> str:
        return f"{'Added' if state else 'Removed'} the synonyms {' = '.join(subject)}"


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

    def told(self, subject: Subject, state: Any) -> str:
        return f"Gave {subject[0]} a bonus of {state or 0}"


class Blocks(Kind):
    parts = ("url",)

    def stored_as(self, index: Index, subject: Subject) -> Subject:
        return [_stored_address(index, subject[0])]

    def read(self, index: Index, subject: Subject) -> Any:
        return any(block.url == subject[0] and not block.prefix for block in index.blocks()) or None

    def write(self, index: Index, subject: Subject, state: Any) -> None:
        if state:
            index.remove(subject[0], block=True)
            return
        index.unblock(subject[0])
        with suppress(Busy):  # the next crawl fetches it
            jobs.start(folder_of(index), ["push", "--", subject[0]])

    def command(self, subject: Subject, state: Any) -> list[str]:
        return ["remove", "--block" if state else "--unblock", "--", subject[0]]

    def told(self, subject: Subject, state: Any) -> str:
        return f"{'Removed and blocked' if state else 'Let back in'} {subject[0]}"


class Commercials(Kind):
    """The state is a list of an owner's commercials for a word, each as its HTML and its price."""

    parts = ("word", "owner")

    def state_in(self, fields: Fields) -> Any:
        """A form sets one of them, in the place of that whose HTML was `old`."""
        html = fields.get("html", "").strip()
        if not (html or _json(fields, "old")):
            raise UsageError("the commercial has no HTML", "write some")
        others = [
            ad for ad in _json(fields, "seen") or () if ad[0] not in (html, _json(fields, "old"))
        ]
        return sorted(others + [[html, _number(fields, "price", float)]] * bool(html)) or None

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

    def told(self, subject: Subject, state: Any) -> str:
        return f"{'Set' if state else 'Removed'} a commercial for “{subject[0]}”"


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

    def command(self, subject: Subject, state: Any) -> list[str]:
        return ["proposals", f"--{(state or 'reopen').removesuffix('ed')}={subject[0]}"]

    def told(self, subject: Subject, state: Any) -> str:
        return f"{(state or 'reopened').title()} the proposal {subject[0]}"


class Dismissals(Kind):
    parts = ("query",)

    def read(self, index: Index, subject: Subject) -> Any:
        return key_of(subject[0]) in map(key_of, index.dismissed()) or None

    def write(self, index: Index, subject: Subject, state: Any) -> None:
        index.dismiss(subject[0], undo=not state)

    def command(self, subject: Subject, state: Any) -> list[str]:
        return ["mend", f"--{'dismiss' if state else 'recall'}={subject[0]}"]

    def told(self, subject: Subject, state: Any) -> str:
        return f"{'Dismissed' if state else 'Recalled'} “{subject[0]}”"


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


def change(index: Index, author: str, name: str, subject: Subject, seen: Any, state: Any) -> bool:
    """Give a subject a state, unless it is no longer as the editor has `seen` it.

    Return False if it had that state already.
    """
    kind, folder = KINDS[name], folder_of(index)
    with locks.held(folder.file(LOCK)):
        before = kind.read(index, subject)
        if before == state:
            return False
        if before and not seen:
            raise Busy("that has been set meanwhile, or was there already", "change it in its list")
        if before != seen:
            raise Busy("that has been changed since your page was drawn", "look at it again")
        kind.write(index, subject, state)
        with CrawlDb(folder) as db:
            edits.note(db, author, name, subject, before, kind.read(index, subject))
    return True


def post(index: Index, author: str, name: str, fields: Fields) -> bool:
    """Take a button's subject and state, or those of a form that was filled in."""
    kind, is_button = KINDS[name], "subject" in fields
    typed = [fields.get(part, "").strip() for part in kind.parts]
    subject = kind.stored_as(index, _json(fields, "subject") if is_button else typed)
    if name == "commercial" and "seen" not in fields:  # it joins any that are there
        fields = {**fields, "seen": json.dumps(kind.read(index, subject))}
    state = _json(fields, "state") if is_button else kind.state_in(fields)
    return change(index, author, name, subject, _json(fields, "seen"), state)


def undo(index: Index, author: str, edit: Edit) -> bool:
    return change(index, author, edit.kind, edit.subject, edit.after, edit.before)
