"""Puts an HTML page together from templates, with the Content-Security-Policy that it needs."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache

from searchkit.config import until_changed, watch
from searchkit.config.frontend import OPTIONS, FrontEnd
from searchkit.config.grammar import read_text
from searchkit.core.markup import Html
from searchkit.layout import PACKAGE
from searchkit.lazy import Any
from searchkit.web import assets
from searchkit.web.exchange import Response
from searchkit.web.template_language import Templates
from searchkit.web.visit import Visit

FOLDER = os.path.join(PACKAGE, "web", "templates")
LOCALES = os.path.join(PACKAGE, "web", "locale")
INCLUDES = ("head", "top", "bottom")
# All but the bytes that start the letters of right-to-left scripts, in UTF-8.
_OTHER_BYTES = bytes([*range(0xD6), *range(0xE1, 256)])
# The names that templates may use. docs/templates.md tells what each holds.
VARIABLES = frozenset(OPTIONS) | frozenset(
    """
    head_incl top_incl bottom_incl program style_url script_url opensearch_url advanced_url help_url
    addurl_url checkurl_url feed_url documents earlier name value label selected
    total first last seconds suggestion link number commercial
    url href address title plain_title excerpt score size date language kind section_url
    section_title more cached_url links_url text colour status code message
    index site problem detail pages indexed broken anchors redirected searches misses before
    x width y height series csv_url title_dir excerpt_dir image_url typed_url
    level price body_class click_url clicks
    """.split()
)

# Templates that show only where the program chooses them.
CHOSEN = frozenset(
    """
    kept filters catfilter langfilter typefilter within withinnote clearfilters bydate byrate
    group ungroup suggestion corrected commercial navtop navigator navprev navnext navpage
    option section pinned date kind cached textversion moreurls backlinks proposelink feedlink
    widen cachedword focus truncated alsosearched chips chip facets facet facetvalue facetmore
    sortmenu sortoption thumbnail fields field crawled shortened
    price filekind translations translation preference excluded somewords waiting browse facetadd
    tabs tab soldout versions version
    """.split()
)
_NONE_CHOSEN = {"T" + name: Html() for name in CHOSEN}

_STRICT_POLICY = {
    "default-src": ["'none'"],
    "script-src": ["'self'"],
    "style-src": ["'self'"],
    "img-src": ["'self'", "data:"],
    "connect-src": ["'self'"],
    "form-action": ["'self'"],
    "base-uri": ["'none'"],
    "frame-ancestors": ["'self'"],
}
_ORIGIN = r"(?:https?:)?//[a-z0-9-]+(?:[.:][a-z0-9-]+)*"
_SOURCE = (
    r"(?is)<(script|link|iframe|object|embed|form)\b[^>]*?\b(?:src|href|data|action)"
    r"""\s*=\s*["']?((?:https?:)?//[a-z0-9.:-]+)"""
)
_IMPORT = r"""(?i)@import\s*(?:url\()?\s*["']?((?:https?:)?//[a-z0-9.:-]+)"""
_HANDLER = (
    r"""(?i)\s(?:on[a-z]+\s*=\s*|href\s*=\s*(?=["']javascript:))(?:"([^"]*)"|'([^']*)'|([^\s>]+))"""
)
_ACTIVE_TAGS = "script object embed base meta plaintext xmp noscript noembed noframes template"
_DIRECTIVES = {
    "script": ("script-src",),
    "link": ("style-src", "manifest-src"),
    "iframe": ("frame-src",),
    "object": ("object-src", "frame-src"),
    "embed": ("object-src", "frame-src"),
    "form": ("form-action",),
}


@cache
def translator(language: str) -> Callable[[str], str]:
    if language == "en":
        return str
    import gettext

    return gettext.translation("searchkit", LOCALES, [language]).gettext


@cache
def built_in_templates(language: str = "en") -> Mapping[str, str]:
    templates = Templates(translate=translator(language))
    templates.read(os.path.join(FOLDER, "default.tmpl"))
    return templates.texts


@until_changed
def templates_of(front_end: FrontEnd) -> Templates:
    """Return the built-in templates, overridden by the front end's TemplateFile."""
    templates = Templates(built_in_templates(front_end.language), translator(front_end.language))
    if front_end.template_file:
        templates.read(front_end.template_file)
        templates.check(VARIABLES)
    return templates


@until_changed
def includes_of(front_end: FrontEnd) -> dict[str, Html]:
    """Return each NAME.incl from beside the TemplateFile or else from frontend/, if it is there."""
    found = {}
    for folder in filter(None, (os.path.dirname(front_end.template_file), front_end.folder)):
        for name in INCLUDES:
            watch(path := os.path.join(folder, name + ".incl"))
            if f"{name}_incl" not in found and os.path.exists(path):
                found[f"{name}_incl"] = Html(read_text(path))
    return found


class Page:
    """An HTML page under construction.

    `plain` leaves out the operator's templates and includes, for when those are at fault.
    """

    def __init__(self, visit: Visit, plain: bool = False) -> None:
        self.visit = visit
        self.templates = (
            Templates(built_in_templates(visit.front_end.language))
            if plain
            else templates_of(visit.front_end)
        )
        self.parts: list[str] = []
        self.pictures: list[str] = []  # the addresses of thumbnails, for the policy
        includes = {} if plain else includes_of(visit.front_end)
        self._operator_html = "".join(
            [
                *includes.values(),
                *(self.templates.texts[name].replace("$$", "$") for name in self.templates.origins),
            ]
        )
        is_framed = "top_incl" in includes or "bottom_incl" in includes
        program, theme = visit.program, visit.front_end.theme or ("site" if is_framed else "both")
        self.values: dict[str, object] = {
            **_NONE_CHOSEN,
            **visit.options.values,
            **includes,
            **{f"{view}_url": f"{program}?view={view}" for view in ("addurl", "checkurl")},
            "help_url": visit.link(view="help"),
            "program": program,
            "body_class": "sk-framed" if is_framed else "sk-page",
            "style_url": assets.link(visit.asset_program, "style.css")
            + (f"&theme={theme}" if theme != "both" else ""),
            "script_url": assets.link(program, "suggest.js"),
            "opensearch_url": f"{program}?format=opensearch",
            "advanced_url": visit.link(view="advanced"),
        }
        example = self.templates.texts["number_format"].strip()
        self._separators = {ord(","): example.partition("234")[0][1:], ord("."): example[-2:-1]}
        self.choose("proposelink", visit.config.proposals)

    def render(self, name: str, /, **values: object) -> Html:
        return self.templates.render(name, values, self.values)

    def plain(self, name: str, /, **values: object) -> str:
        """Render a template as text."""
        from html import unescape

        return unescape(self.render(name, **values)).strip()

    def table(self, name: str) -> dict[str, str]:
        """Return a template whose lines are each a key and its text."""
        return _table(self.templates.texts[name])

    def number(self, value: float, form: str = ",") -> str:
        """Write a number with the separators of the template `number_format`."""
        return format(value, form).translate(self._separators)

    def choose(self, name: str, wanted: object = True, /, **values: object) -> None:
        """Make `$Tname` show the template `name` with these values, or nothing if not `wanted`."""
        self.values["T" + name] = self.render(name, **values) if wanted else ""

    def offer(self, name: str, wanted: object, /, **changes: str) -> None:
        """Choose a template whose `$link` leads to this search with other options."""
        if wanted:
            self.choose(name, link=self.visit.link(**changes))

    def repeat(self, name: str, rows: Iterable[dict[str, Any]]) -> Html:
        """Render a template once for each row."""
        return Html("".join([self.templates.render(name, row, self.values) for row in rows]))

    def menu(self, labels: Mapping[str, object], chosen: str) -> Html:
        """Render the options of a menu from its labels by value."""
        rows = (
            {"value": value, "label": label, "selected": "selected" if value == chosen else ""}
            for value, label in labels.items()
        )
        return self.repeat("option", rows)

    def add(self, name: str, /, **values: object) -> None:
        """Render a template at the end of the page's body."""
        self.parts.append(self.render(name, **values))

    def response(self, heading: str, status: int = 200, /, **values: object) -> Response:
        """Return the finished page. `heading` names the template of its title."""
        top = self.render("top", Ttitle=self.render(heading, **values))
        response = Response("".join([top, *self.parts, self.render("bottom")]), "text/html", status)
        policy = self.visit.config.content_security_policy
        if policy is None:
            commercial = str(self.values.get("commercial", ""))
            allowed = self.visit.config.allowed_sources
            policy = _security_policy(self._operator_html, commercial, self.pictures, allowed)
        response.headers["Content-Security-Policy"] = policy
        return response


@lru_cache(100)
def _table(text: str) -> dict[str, str]:
    lines = (line.strip().partition(" ") for line in text.splitlines())
    return {key: text.strip() for key, _, text in lines}


def direction_of(text: str) -> str:
    """Return the value of `dir` for a text. A browser would go by its first letter alone."""
    start = text[:400]
    if start.isascii() or not start.encode(errors="ignore").translate(None, _OTHER_BYTES):
        return "auto"
    leftward = sum("\u0590" <= part <= "\u08ff" for part in start)
    return "rtl" if 3 * leftward > sum(map(str.isalpha, start)) else "auto"


def contained(commercial: str) -> str:
    """Return a commercial's HTML with its tags closed, and with nothing that could run."""
    from lxml import etree

    root = etree.fromstring(
        f"<body><div>{commercial}".encode(errors="replace"), etree.HTMLParser(encoding="utf-8")
    )
    etree.strip_elements(root, *_ACTIVE_TAGS.split(), etree.Comment, with_tail=False)
    for element in root.iter("*"):
        for name in list(element.attrib):
            if str(name).startswith(("on", "srcdoc")):
                del element.attrib[name]
        if element.tag == "iframe":
            element.set("sandbox", "allow-popups allow-popups-to-escape-sandbox")
    parts = (element for body in root.iter("body") for element in body)
    return "".join(etree.tostring(part, encoding="unicode", method="html") for part in parts)


def _security_policy(
    operator_html: str, commercial: str, pictures: list[str], allowed: dict[str, list[str]]
) -> str:
    """Return a strict policy, loosened only as far as the page needs, and by AllowSource."""
    sources = {directive: list(values) for directive, values in _STRICT_POLICY.items()}
    # A picture may be redirected to any other host.
    if pictures:
        sources["img-src"] += ["https:", "http:"]
    if operator_html or commercial:
        sources["style-src"].append("'unsafe-inline'")
        for directive in ("frame-src", "object-src", "manifest-src"):
            sources[directive] = ["'self'"]
        for directive in ("img-src", "font-src", "media-src"):
            sources[directive] = ["'self'", "data:", "https:", "http:"]
        named = re.findall(_SOURCE, operator_html + commercial)
        named += [("link", imported) for imported in re.findall(_IMPORT, operator_html)]
        scripts = re.findall(r"(?is)<script\b[^>]*>(.*?)</script", operator_html)
        # A snippet loads its script from a host that it names, and that reports to any.
        quoted = (re.finditer(f"""(?i)(?<=["'`]){_ORIGIN}""", script) for script in scripts)
        named += [("script", script[0]) for found in quoted for script in found]
        for tag, origin in named:
            for directive in _DIRECTIVES[tag.lower()]:
                sources[directive].append(origin.removeprefix("//"))
        sources["script-src"] += map(_hash_of, filter(None, scripts))
        if handlers := re.findall(_HANDLER, operator_html):
            from html import unescape

            hashes = (_hash_of(unescape("".join(quoted))) for quoted in handlers)
            sources["script-src"] += ["'unsafe-hashes'", *hashes]
        if scripts:
            sources["connect-src"] += ["https:", "http:"]
    for directive, values in allowed.items():
        listed = sources.get(directive, [])
        if "'unsafe-inline'" in values:  # which a hash would cancel
            listed = [source for source in listed if not source.startswith("'sha256-")]
        sources[directive] = [source for source in listed if source != "'none'"] + values
    return "; ".join(
        f"{name} {' '.join(dict.fromkeys(values))}" for name, values in sources.items()
    )


def _hash_of(script: str) -> str:
    from base64 import b64encode
    from hashlib import sha256

    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
