"""Reads Markdown: its front matter, and the HTML that the rest is rendered to."""

import re
import tomllib
from contextlib import suppress
from html import escape
from typing import Any

from msgspec.structs import replace

from searchkit.extract.document import Document
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.html.reader import read_html
from searchkit.extract.media_types import MARKDOWN_TYPE
from searchkit.extract.plain import title_line

# Parsing takes seconds for each megabyte, so the rest of a longer file is plain paragraphs.
MOST_RENDERED = 1_000_000
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?:(.{0,20000}?)\n)??(?:\1|\.\.\.)[ \t]*(?:\n|$)", re.S
)
# The keys of the front matter become meta tags, and these get other names.
_META_NAMES = {
    "summary": "description",
    "excerpt": "description",
    "tags": "keywords",
    "language": "lang",
    "lastmod": "datemodified",
    "updated": "datemodified",
    "modified": "datemodified",
    "last_modified_at": "datemodified",
}
# As in `image: false`. YAML is read as text, so that `sku: 0517` and `lang: no` stay as they are.
_NO_VALUES = ("", "~", "null", "false")
_FIELDS = {name: name for name in "author tag category brand sku price currency image".split()}
_FIELDS |= {"tags": "tag", "categories": "category", "authors": "author", "cover": "image"}


def read_markdown(original: Original, options: ReadOptions) -> Document:
    from markdown_it import MarkdownIt

    text = original.plain_text().replace("\r\n", "\n").replace("\r", "\n")
    said: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        said = _front_matter(front[1], front[2] or "")
        text = text[front.end() :] if said or not (front[2] or "").strip() else text
    is_draft = _is_draft(said)
    said = {key: value for key, value in said.items() if not _is_unset(key, value)}
    head = "".join(
        f'<meta name="{_META_NAMES.get(key, key)}" content="{escape(value)}">'
        for key, value in said.items()
        if key.isidentifier()
    )
    for key in said.keys() & _FIELDS:
        values = said[key].split(", ") if key in ("tags", "categories", "authors") else [said[key]]
        head += "".join(
            f'<meta name="searchkit:{_FIELDS[key]}" content="{escape(value)}">' for value in values
        )
    if is_draft:
        head += '<meta name="robots" content="noindex">'
    if title := said.get("title"):
        head += f"<title>{escape(title)}</title>"
    end = len(text) if len(text) <= MOST_RENDERED else text.rfind("\n", 0, MOST_RENDERED) + 1
    body = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text[:end])
    body += "<p>" + escape(text[end:]).replace("\n\n", "<p>")
    markup = f"<head>{head}</head><body>{body}".encode(errors="replace")
    page = replace(original, body=markup, content_type="text/html; charset=utf-8")
    document = read_html(page, options._replace(content="", ignore=""))
    document.title = document.title or document.headline()
    document.title = document.title or title_line("\n".join(document.blocks[:3]))
    document.is_shell = False
    return document


FORMAT = Format((MARKDOWN_TYPE, "text/x-markdown"), read_markdown, revision=6, can_be_cut=True)


def _is_unset(key: str, value: str) -> bool:
    is_name = key == "title" and value.istitle()  # a page about Null
    return (value.lower() in _NO_VALUES or value == "true") and not is_name


def _is_draft(said: dict[str, str]) -> bool:
    """Each of these is how some site generator holds a page back."""
    draft, private, published, status = (
        said.get(key, "").partition("#")[0].strip(" \"'").lower()
        for key in ("draft", "private", "published", "status")
    )
    is_marked = not {draft, private}.isdisjoint(("true", "yes", "on"))
    return is_marked or published in ("false", "no", "off") or status == "draft"


def _front_matter(fence: str, text: str) -> dict[str, str]:
    """Return the plain values of YAML or TOML. There are none if it is only text between rules."""
    import yaml

    parsed: Any = None
    with suppress(yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        parsed = tomllib.loads(text) if fence == "+++" else yaml.load(text, yaml.BaseLoader)
    if parsed is None:  # as after `title: Otters: a guide`, which site generators let pass
        parsed = dict(re.findall(r"^(\w+): +(.*)", text, re.M))
    if not isinstance(parsed, dict):
        return {}
    return {str(key).lower(): _as_text(value) for key, value in parsed.items()}


def _as_text(value: object) -> str:
    values = value if isinstance(value, list) else [value]
    texts = [str(value) for value in values if not isinstance(value, list | dict)]
    return ", ".join(text for text in texts if len(texts) == 1 or text.lower() not in _NO_VALUES)
