"""Puts an HTML page together from templates."""

from __future__ import annotations

import os
from functools import cache

from searchkit.config.frontend import FrontEnd
from searchkit.config.grammar import read_text
from searchkit.layout import PACKAGE
from searchkit.web.exchange import Response
from searchkit.web.render import assets, security
from searchkit.web.render.template_language import Html, Templates, escape
from searchkit.web.render.variables import CHOSEN, VARIABLES
from searchkit.web.visit import Visit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

FOLDER = os.path.join(PACKAGE, "web", "templates")
INCLUDES = ("head", "top", "bottom")


@cache
def built_in_templates() -> Mapping[str, str]:
    templates = Templates()
    templates.read(os.path.join(FOLDER, "default.tmpl"))
    return templates.texts


def templates_of(front_end: FrontEnd) -> Templates:
    """Return the built-in templates, overridden by the front end's TemplateFile."""
    templates = Templates(built_in_templates())
    if front_end.template_file:
        templates.read(front_end.template_file)
        templates.check(VARIABLES)
    return templates


def included(front_end: FrontEnd, name: str) -> Html:
    """Return NAME.incl from beside the TemplateFile or else from frontend/; empty if none."""
    for folder in filter(None, (os.path.dirname(front_end.template_file), front_end.folder)):
        if os.path.exists(path := os.path.join(folder, name + ".incl")):
            return Html(read_text(path))
    return Html()


class Page:
    """An HTML page under construction.

    `plain` leaves out the operator's templates and includes, for when those are at fault.
    """

    def __init__(self, visit: Visit, plain: bool = False) -> None:
        self.visit = visit
        self.templates = Templates(built_in_templates()) if plain else templates_of(visit.front_end)
        self.parts: list[str] = []
        includes = {
            f"{n}_incl": Html() if plain else included(visit.front_end, n) for n in INCLUDES
        }
        self._operator_html = "".join(
            [
                *includes.values(),
                *(self.templates.texts[name].replace("$$", "$") for name in self.templates.own),
            ]
        )
        program = visit.program
        self.values: dict[str, object] = {
            **dict.fromkeys(("T" + name for name in CHOSEN), ""),
            **visit.options.values,
            **includes,
            **{f"{view}_url": f"{program}?view={view}" for view in ("help", "addurl", "checkurl")},
            "program": program,
            "style_url": assets.link(visit.asset_program, "style.css"),
            "script_url": assets.link(program, "suggest.js"),
            "opensearch_url": f"{program}?format=opensearch",
            "advanced_url": visit.link(view="advanced"),
        }
        self.choose("proposelink", visit.config.proposals)

    def render(self, name: str, /, **values: object) -> Html:
        return self.templates.render(name, self.values | values if values else self.values)

    def choose(self, name: str, wanted: object = True, /, **values: object) -> None:
        """Make `$Tname` show the template `name` with these values, or nothing if not `wanted`."""
        self.values["T" + name] = self.render(name, **values) if wanted else ""

    def repeat(self, name: str, rows: Iterable[Mapping[str, object]]) -> Html:
        """Render a template once for each row."""
        return Html("".join(self.render(name, **row) for row in rows))

    def add(self, name: str, /, **values: object) -> None:
        """Render a template at the end of the page's body."""
        self.parts.append(self.render(name, **values))

    def response(self, heading: str, status: int = 200, /, **values: object) -> Response:
        """Return the finished page. `heading` names the template of its title."""
        top = self.render("top", Ttitle=self.render(heading, **values))
        response = Response("".join([top, *self.parts, self.render("bottom")]), "text/html", status)
        policy = self.visit.config.content_security_policy
        if policy is None:
            policy = security.policy(self._operator_html, str(self.values.get("commercial", "")))
        response.headers["Content-Security-Policy"] = policy
        return response


def highlighted(text: str, highlights: Iterable[Sequence[int]]) -> Html:
    """Return the text as HTML, with each highlight in a <mark>.

    A highlight is a start, an end and perhaps the number of a colour.
    """
    pieces, at = [], 0
    for start, end, *colour in highlights:
        opening = f'<mark class="sk-w{colour[0]}">' if colour else "<mark>"
        pieces += [escape(text[at:start]), opening, escape(text[start:end]), "</mark>"]
        at = end
    return Html("".join(pieces) + escape(text[at:]))
