"""The console: where an editor with no shell sees which searches fail, and mends them.

Read `routing.py` first. `changes.py` has all that can be changed, each through a method of `Index`.
`reviewing.py` and `lists.py` draw the pages, from the parts in `markup.py`.
`pages_api.py` serves programs that have an editor's login.
"""

from __future__ import annotations

from searchkit.lazy import TYPE_CHECKING

if TYPE_CHECKING:
    from searchkit.web.exchange import Response
    from searchkit.web.visit import Visit


def read_only(visit: Visit) -> Response:
    """Serve the console where it may change nothing. A search does not load it."""
    from searchkit.console.routing import Console

    return Console(is_writable=False)(visit)
