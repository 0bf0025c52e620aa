"""Puts the answer to a change where the editor made it, so that they can go on from there."""

from typing import cast

from searchkit.console.kinds import Fields
from searchkit.console.markup import Element, clean, tag

PLACE = "at"
_PLACES = "./ul[@class='sk-items']/li | ./details/ul/li | ./form"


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
