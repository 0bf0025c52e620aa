"""Reads pages.cnf, which corrects how pages are read."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from searchkit import urls
from searchkit.config.grammar import Key, Statement, read_config
from searchkit.layout import IndexFolder

_RULE_KEYS = {
    "Content": Key('"#article"'),
    "Ignore": Key('".edit-link, #comments"'),
    "Listing": Key("yes"),
}
KEYS = _RULE_KEYS | {"Pages": Key('"/news/.*" { Listing yes }', block=_RULE_KEYS)}


@dataclass(frozen=True)
class PageRules:
    # CSS selectors:
    content: str = ""
    ignore: str = ""
    is_listing: bool | None = None

    def updated(self, later: "PageRules") -> "PageRules":
        """Return these rules with those of a block. Only what is ignored adds up."""
        return PageRules(
            later.content or self.content,
            _either(self.ignore, later.ignore),
            self.is_listing if later.is_listing is None else later.is_listing,
        )


@dataclass
class PagesConfig:
    general: PageRules = PageRules()
    blocks: list[tuple[re.Pattern[str], PageRules]] = field(default_factory=list)

    def rules_for(self, url: str) -> PageRules:
        rules, path = self.general, urls.path_of(url)
        for pattern, own in self.blocks:
            if any(map(pattern.match, (path, unquote(path), url))):
                rules = rules.updated(own)
        return rules

    def signature(self) -> str:
        """Return a text that changes whenever the rules do."""
        return repr((self.general, [(pattern.pattern, own) for pattern, own in self.blocks]))


def read_pages_config(folder: IndexFolder) -> PagesConfig:
    statements = read_config(folder.file("pages.cnf"), KEYS)
    blocks = [(each.pattern(), _rules(each.block)) for each in statements if each.key == "Pages"]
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
    return rules


def _either(*selectors: str) -> str:
    return ", ".join(filter(None, selectors))


def _selector(statement: Statement) -> str:
    from cssselect import SelectorError
    from lxml import etree
    from lxml.cssselect import CSSSelector

    try:
        # Some mistakes, such as an unknown prefix, show only when the selector is used.
        CSSSelector(statement.values[0], translator="html")(etree.Element("html"))
    except (SelectorError, etree.XPathError, RecursionError, ValueError) as error:
        raise statement.error(
            f"{statement.values[0]!r} is not a CSS selector ({error})",
            f"write it like: {statement.key} {KEYS[statement.key].example}",
        ) from None
    return statement.values[0]
