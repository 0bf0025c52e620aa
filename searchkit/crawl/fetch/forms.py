"""Finds a login form in a page, and fills it in as a browser would."""

from dataclasses import dataclass
from typing import Any

import lxml.html
from lxml import etree

from searchkit import urls
from searchkit.extract.format import Original


@dataclass
class Form:
    action: str
    method: str
    values: list[tuple[str, str]]  # those that it sends as it stands
    names: set[str]
    passwords: set[str]  # the names of its password fields

    def filled(self, inputs: dict[str, str]) -> list[tuple[str, str]]:
        return [*(pair for pair in self.values if pair[0] not in inputs), *inputs.items()]


def login_forms(original: Original | None) -> list[Form]:
    """Return the page's forms that ask for one password. With two, one is being chosen."""
    if original is None or b"password" not in original.body.lower():
        return []
    root: Any = etree.fromstring(
        original.text().encode(errors="replace"), lxml.html.HTMLParser(encoding="utf-8")
    )
    if root is None:
        return []
    base = urls.resolve(original.url, "".join(root.xpath("(//base/@href)[1]"))) or original.url
    forms = (_form(form, base, original.url) for form in root.iter("form"))
    return [form for form in forms if len(form.passwords) == 1]


def _form(element: Any, base: str, url: str) -> Form:
    fields = [
        control
        for control in element.iter("input", "select", "textarea", "button")
        if control.get("name")
    ]
    kinds = [
        (field, field.get("type", "submit" if field.tag == "button" else "text").lower())
        for field in fields
    ]
    pressed = [
        (control.get("name"), control.get("value", ""))
        for control, kind in kinds
        if kind == "submit"
    ]
    action = element.get("action", "").strip()
    return Form(
        (urls.resolve(base, action) or "") if action else url,
        element.method,
        [*element.form_values(), *pressed[:1]],
        {field.get("name") for field in fields},
        {control.get("name") for control, kind in kinds if kind == "password"},
    )
