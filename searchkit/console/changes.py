"""Carries out an editor's change, and its undo.

A change notes the state before it, so its undo is one more change. It goes ahead only if the state
is still what its editor saw, so no editor overwrites another.
"""

import json
import os
from typing import Any

from searchkit import Edit, Index
from searchkit.admin import edits
from searchkit.console.kinds import KINDS, Fields, Subject, folder_of, json_in
from searchkit.errors import Busy
from searchkit.storage import files
from searchkit.store.database import CrawlDb


def change(
    index: Index, author: str, name: str, subject: Subject, seen: Any, state: Any
) -> int | None:
    """Give a subject a state, unless it is no longer as the editor has `seen` it.

    Return the edit's number, or None if it had that state already.
    """
    kind, folder = KINDS[name], folder_of(index)
    with files.locked(os.path.realpath(folder.path), wait=True):
        before = kind.read(index, subject)
        if kind.is_in(before, state):
            return None
        if before and not seen:
            raise Busy("that has been set meanwhile, or was there already", "change it in its list")
        if not kind.is_as_seen(before, seen):
            raise Busy("that has been changed since your page was drawn", "look at it again")
        kind.write(index, subject, state)
        with CrawlDb(folder) as db:
            return edits.note(db, author, name, subject, before, kind.read(index, subject))


def post(index: Index, author: str, name: str, fields: Fields) -> int | None:
    """Take a button's subject and state, or those of a form that was filled in."""
    kind, is_button = KINDS[name], "subject" in fields
    typed = [fields.get(part, "").strip() for part in kind.parts]
    subject = kind.stored_as(index, json_in(fields, "subject") if is_button else typed)
    if name == "commercial" and "seen" not in fields:  # it joins any that are there
        fields = {**fields, "seen": json.dumps(kind.read(index, subject))}
    state = json_in(fields, "state") if is_button else kind.state_in(fields)
    number = change(index, author, name, subject, json_in(fields, "seen"), state)
    return number or (_first_press(index, author, name, subject) if is_button else None)


def _first_press(index: Index, author: str, name: str, subject: Subject) -> int | None:
    """A button that is pressed twice shows the second answer, which should tell of the change."""
    for edit in index.edits()[:1]:
        if (edit.author, edit.kind, edit.subject) == (author, name, subject):
            return edit.id
    return None


def is_in_force(index: Index, edit: Edit) -> bool:
    kind = KINDS[edit.kind]
    return kind.is_as_seen(kind.read(index, edit.subject), edit.after)


def undo(index: Index, author: str, edit: Edit) -> int | None:
    number = change(index, author, edit.kind, edit.subject, edit.after, edit.before)
    return number or _first_press(index, author, edit.kind, edit.subject)
