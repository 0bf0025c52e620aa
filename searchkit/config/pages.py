"""Reads pages.cnf, which corrects how pages are read."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector

from searchkit import urls
from searchkit.config.grammar import Key, Statement, read_config
from searchkit.layout import IndexFolder
from searchkit.text.fields import RESERVED, is_name

_RULE_KEYS = {
    "Content": Key('"#article"'),
    "Ignore": Key('".edit-link, #comments"'),
    "Listing": Key("yes"),
    "Field": Key('colour css ".swatch", or: weight number meta product:weight', 3, 4),
}
KEYS = _RULE_KEYS | {"Pages": Key('"/news/.*" { Listing yes }', block=_RULE_KEYS)}


@dataclass(frozen=True)
class PageRules:
    # CSS selectors:
    content: str = ""
    ignore: str = ""
    is_listing: bool | None = None
    fields: tuple[tuple[str, bool, str, str], ...] = ()  # see `extract.fields.FieldRule`

    def updated(self, later: "PageRules") -> "PageRules":
        """Return these rules with those of a block. Fields, and what is ignored, add up."""
        return PageRules(
            later.content or self.content,
            _either(self.ignore, later.ignore),
            self.is_listing if later.is_listing is None else later.is_listing,
            later.fields + self.fields,
        )


@dataclass
class PagesConfig:
    general: PageRules = PageRules()
    blocks: list[tuple[re.Pattern[str], PageRules]] = field(default_factory=list)

    def rules_for(self, url: str) -> PageRules:
        rules, path = self.general, urls.path_of(url)
        for pattern, block_rules in self.blocks:
            if any(map(pattern.match, (path, unquote(path), url))):
                rules = rules.updated(block_rules)
        return rules

    def has_fields(self) -> bool:
        return bool(self.general.fields) or any(rules.fields for _, rules in self.blocks)

    def signature(self) -> str:
        """Return a text that changes whenever the rules do."""
        return repr((self.general, [(pattern.pattern, rules) for pattern, rules in self.blocks]))


def read_pages_config(folder: IndexFolder) -> PagesConfig:
    statements = read_config(folder.file("pages.cnf"), KEYS)
    blocks = [
        (statement.pattern(), _rules(statement.block))
        for statement in statements
        if statement.key == "Pages"
    ]
    return PagesConfig(_rules(statements), blocks)


def _rules(statements: list[Statement]) -> PageRules:
    rules = PageRules()
    for statement in statements:
        match statement.key:
            case "Content":
                rules = replace(rules, content=_either(rules.content, _selector(statement)))
            case "Ignore":
                rules = replace(rules, ignore=_either(rules.ignore, _selector(statement)))
            case "Listing":
                rules = replace(rules, is_listing=statement.switch())
            case "Field":
                rules = replace(rules, fields=(*rules.fields, _field(statement)))
    return rules


def _field(statement: Statement) -> tuple[str, bool, str, str]:
    name, *kind, source = map(str.lower, statement.values[:-1])
    argument = statement.values[-1]
    if not is_name(name):
        raise statement.error(
            f"{name!r} cannot name a field",
            f"use letters, digits, '-' and '_', and none of: {', '.join(sorted(RESERVED))}",
        )
    if kind not in ([], ["number"]) or source not in ("css", "meta", "jsonld", "url", "is"):
        raise statement.error(
            "a Field is read from css, meta, jsonld or url, or else `is` a value",
            f"write it like: Field {KEYS['Field'].example}",
        )
    if source == "css":
        _selector(statement)
    try:
        if source == "url" and not re.compile(argument).groups:
            raise re.error("it has no group")
    except (re.error, RecursionError, OverflowError) as error:
        raise statement.error(
            f"{argument!r} picks no part of an address ({error})", 'write it like "/news/([0-9]+)/"'
        ) from None
    return name, bool(kind), source, argument


def _either(*selectors: str) -> str:
    return ", ".join(filter(None, selectors))


def _selector(statement: Statement) -> str:
    try:
        # Some mistakes, such as an unknown prefix, show only when the selector is used.
        CSSSelector(statement.values[-1], translator="html")(etree.Element("html"))
    except (SelectorError, etree.XPathError, RecursionError, ValueError) as error:
        raise statement.error(
            f"{statement.values[-1]!r} is not a CSS selector ({error})",
            f"write it like: {statement.key} {KEYS[statement.key].example}",
        ) from None
    return statement.values[-1]
