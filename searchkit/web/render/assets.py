"""Serves the style sheet and the scripts, so that a web server needs no folder of static files."""

from __future__ import annotations

import os
from functools import cache

from searchkit.errors import RequestError
from searchkit.layout import PACKAGE
from searchkit.web.exchange import Request, Response

FOLDER = os.path.join(PACKAGE, "web", "static")
TYPES = {"style.css": "text/css", "suggest.js": "text/javascript", "instant.js": "text/javascript"}
_THEMES = {
    "light": b":root { --_scheme: light; --sk-paper: #fff; }\n",
    "dark": b"@supports (color: oklab(from red l a b)) {"
    b" :root { --_scheme: dark; --sk-paper: #14171c; } }\n",
}


@cache
def _stamp(name: str) -> str:
    status = os.stat(os.path.join(FOLDER, name))
    return f"{int(status.st_mtime):x}{status.st_size:x}"


def link(program: str, name: str) -> str:
    """Return an asset's URL, which changes with the file so that browsers can cache it for long."""
    return f"{program}?asset={name}&v={_stamp(name)}"


def serve(request: Request) -> Response:
    name = request.fields["asset"]
    if name not in TYPES:
        raise RequestError("There is no such page.", code="not_found", status=404)
    with open(os.path.join(FOLDER, name), "rb") as file:
        theme = _THEMES.get(request.fields.get("theme", ""), b"") * (name == "style.css")
        response = Response(file.read() + theme, TYPES[name])
    # A site's own pages name the script without a stamp, and must get a new one in time.
    lasting = request.fields.get("v") == _stamp(name)
    response.headers["Cache-Control"] = f"public, max-age={365 * 86_400 if lasting else 3_600}"
    del response.headers["Vary"]
    return response
