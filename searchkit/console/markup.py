"""Gives the console's pages their parts, and puts the answer to a change where it was made.

The pages are trees, so all that is put in stays text.
"""

import json
import re
import shlex
from typing import Any, cast
from urllib.parse import unquote, urlencode

from lxml import etree
from lxml.html import builder

from searchkit import Index
from searchkit.console.kinds import KINDS, Fields, Subject

Element = etree._Element
Child = Element | str | None
PLACE = "at"
_PLACES = "./ul[@class='sk-items']/li | ./details/ul/li | ./form"


def clean(text: str) -> str:
    """Replace what no markup can hold."""
    return re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)


def tag(name: str, /, *children: Child, **attributes: object) -> Element:
    """Return an element. `class_` is `class`, and `aria_label` is `aria-label`."""
    named = {
        key.rstrip("_").replace("_", "-"): clean(str(value))
        for key, value in attributes.items()
        if value is not None
    }
    parts = [
        clean(child) if isinstance(child, str) else child for child in children if child is not None
    ]
    made: Element = builder.E(name, named, *parts)
    return made


def quiet(*children: Child) -> Element:
    return tag("p", *children, class_="sk-quiet")


def typed(text: str) -> Element:
    return tag("bdi", f"“{text}”")


def page_link(url: str, title: str = "") -> Element:
    """A stranger's address is a link only if it is a web address."""
    text = tag("bdi", title or unquote(url))
    return (
        tag("a", text, href=url, rel="noreferrer")
        if url.startswith(("http://", "https://"))
        else text
    )


def address_line(url: str) -> Element:
    """Two pages may have one title, so the address stands beside it."""
    return tag("p", tag("bdi", unquote(url), dir="ltr"), class_="sk-address")


def page_lines(url: str, title: str) -> list[Child]:
    return [tag("p", page_link(url, title)), address_line(url) if title else None]


def items(rows: list[list[Child]], if_none: str) -> Element:
    return (
        tag("ul", *(tag("li", *row) for row in rows), class_="sk-items") if rows else quiet(if_none)
    )


def actions(*children: Child) -> Element:
    return tag("div", *children, class_="sk-actions")


def field(label: str, name: str, value: object = "", **attributes: object) -> Element:
    return tag(
        "label",
        label,
        tag("input", name=name, value=value, dir="auto", **attributes),
        class_="sk-field",
    )


def switch(label: str, name: str, is_on: bool = False) -> Element:
    return tag(
        "label", tag("input", type="checkbox", name=name, checked="" if is_on else None), label
    )


class Session:
    """What one request's page is drawn from. It has no `token` if it may change nothing."""

    def __init__(self, index: Index, fields: Fields, token: str) -> None:
        self.index, self.fields, self.token = index, fields, token
        self.tab = fields.get("tab", "overview")
        self.refreshes = False

    def link(self, tab: str, **fields: str) -> str:
        given = {"index": self.index.name, "tab": tab, **fields}
        return "console.cgi?" + urlencode({name: value for name, value in given.items() if value})

    def here(self, **fields: str) -> str:
        return self.link(
            self.tab, **{name: self.fields.get(name, "") for name in ("q", "as", "for")} | fields
        )

    def asking(self, button: str, *inputs: Child, **hidden: str) -> Element:
        """Return a form that only asks for a page."""
        kept = _hidden({"index": self.index.name, "tab": self.tab} | hidden)
        return tag("form", *kept, *inputs, tag("button", button), action="console.cgi")

    def posting(
        self, button: str, command: list[str], *inputs: Child, about: str = "", **hidden: str
    ) -> Element:
        """Return a form that changes something, or else the command that would.

        What it is `about` tells its controls from their like, for one who does not see the row.
        """
        if not self.token:
            words = ["searchkit", command[0], f"--index={self.index.name}", *command[1:]]
            return tag("p", f"{button}: ", tag("code", shlex.join(words), class_="sk-command"))
        name = f"{button}: {about}" if about else None
        submit = tag("button", button, class_="sk-plain", aria_label=name)
        fields = _hidden(hidden | {"token": self.token})
        form = tag("form", *fields, *inputs, submit, action=self.here(), method="post")
        for label in form.iter("label") if about else ():
            label[0].set("aria-label", clean(f"{label.text or label[0].tail}: {about}"))
        return form

    def button(
        self, label: str, kind: str, subject: Subject, seen: Any, state: Any, about: str = ""
    ) -> Element:
        """Return a button that gives a subject another state."""
        change = {"subject": subject, "seen": seen, "state": state}
        hidden = {name: json.dumps(value) for name, value in change.items()}
        command = KINDS[kind].command(subject, state)
        about = about or ", ".join(map(unquote, subject))
        return self.posting(label, command, about=about, do=kind, **hidden)


def _hidden(fields: Fields) -> list[Element]:
    return [tag("input", type="hidden", name=name, value=value) for name, value in fields.items()]


def _select(tree: Element, path: str) -> list[Element]:
    return cast(list[Element], tree.xpath(path))


def number_forms(tree: Element) -> None:
    """Let each form tell in which row of the page it stands."""
    for number, place in enumerate(_select(tree, _PLACES)):
        _set_place(place, str(number))


def _set_place(around: Element, number: str) -> None:
    for form in _select(around, "descendant-or-self::form[@method='post']"):
        form.insert(0, tag("input", type="hidden", name=PLACE, value=number))


def add_notice(tree: Element, notice: Element, fields: Fields) -> None:
    """Put a notice, with the focus, before the row that was changed or that has taken its place."""
    notice.attrib.update({"tabindex": "-1", "autofocus": ""})
    places = dict(enumerate(_select(tree, _PLACES)))
    number = fields.get(PLACE, "")[:6]
    if not (places and number.isdecimal()):
        _select(tree, "./h1")[0].addnext(notice)
        return
    _set_place(notice, number)
    place = places.get(int(number), places[len(places) - 1])
    place.addprevious(tag("li", notice) if place.tag == "li" else notice)
    _unfold(place)


def refill(tree: Element, sent: Fields) -> None:
    """Put what was typed back into the form that was refused."""
    for form in tree.iter("form"):
        inputs = {str(box.get("name")): box for box in form.iter("input")}
        hidden = {
            name: box.get("value") for name, box in inputs.items() if box.get("type") == "hidden"
        }
        is_same = hidden.get("do") == sent.get("do") and all(
            sent.get(name, value) == value
            for name, value in hidden.items()
            if name not in ("seen", PLACE)
        )
        for name in (inputs.keys() - hidden.keys()) & sent.keys() if is_same else ():
            is_switch = inputs[name].get("type") == "checkbox"
            inputs[name].set("checked" if is_switch else "value", clean(sent[name]))
            _unfold(form)


def _unfold(inner: Element) -> None:
    for folded in inner.iterancestors("details"):
        folded.set("open", "")
