"""Serves the style sheet and the scripts, so that a web server needs no folder of static files."""

from __future__ import annotations

import os
import re
from functools import cache

from searchkit.layout import PACKAGE
from searchkit.web.exchange import Request, Response, no_such_page

FOLDER = os.path.join(PACKAGE, "web", "static")
TYPES = {"style.css": "text/css", "suggest.js": "text/javascript", "instant.js": "text/javascript"}
# Imports and exports, and to spare bytes the types and the indentation.
_UNNEEDED = r"(?m)^import .*\n|^export (?!{)|(?s:(?:^/|/\*)\*.*?\*/[ \n]?)|^ *(?://.*)?\n|^ +"
_LIGHT = "{ --_scheme: light; --sk-paper: #fff; }"
_THEMES = {
    "light": f":root {_LIGHT}\n",
    "site": f":root:where(:not(.sk-dark)) {_LIGHT}\n",  # suggest.js tells if the site is dark
    "dark": "@supports (color: oklab(from red l a b)) {"
    " :root { --_scheme: dark; --sk-paper: #14171c; } }\n",
}


@cache
def _stamp() -> str:
    statuses = [entry.stat() for entry in os.scandir(FOLDER)]
    newest = max(status.st_mtime for status in statuses)
    return f"{int(newest):x}{sum(status.st_size for status in statuses):x}"


def joined_modules(path: str, done: set[str]) -> str:
    """Return a module after all that it imports, as one text, which spares a visitor round trips.

    They share one scope there, so no two may declare the same name at their top.
    """
    if (path := os.path.normpath(path)) in done:
        return ""
    done.add(path)
    with open(path, encoding="utf-8") as file:
        text = file.read()
    imported = re.findall(r'(?m)^import .* from "(.*)";$', text)
    before = [joined_modules(os.path.join(os.path.dirname(path), name), done) for name in imported]
    return "".join([*before, re.sub(_UNNEEDED, "", text)])


def script(path: str) -> str:
    """Return a module as a classic script, which any page can load with a plain tag."""
    return f'(() => {{\n"use strict";\n{joined_modules(path, set())}}})();\n'


def link(program: str, name: str) -> str:
    """Return an asset's URL, which changes with the file so that browsers can cache it for long."""
    return f"{program}?asset={name}&v={_stamp()}"


def serve(request: Request) -> Response:
    name = request.fields["asset"]
    if name not in TYPES:
        raise no_such_page()
    path = os.path.join(FOLDER, name)
    if name.endswith(".js"):
        response = Response(script(path), TYPES[name])
    else:
        with open(path, encoding="utf-8") as file:
            theme = _THEMES.get(request.fields.get("theme", ""), "")
            response = Response(file.read() + theme, TYPES[name])
    # A site's own pages name the script without a stamp, and must get a new one in time.
    lasting = request.fields.get("v") == _stamp()
    response.headers["Cache-Control"] = f"public, max-age={365 * 86_400 if lasting else 3_600}"
    del response.headers["Vary"]
    return response
