"""Builds the static search of a site, and visits it on a file server."""

from contextlib import contextmanager

from tests.support.file_server import serving
from tests.support.site import page

STRICT = (
    "default-src 'self'; base-uri 'none'; object-src 'none'; require-trusted-types-for 'script'"
)
TAG = '<script src="searchkit/instant.js" defer></script><link rel="icon" href="icon.svg">'
SEARCH = """async ([query, options]) => {
  const { search } = await import("./searchkit/searchkit.js");
  return search(query, options).catch(({ code, message }) => ({ code, message }));
}"""
NOINDEX = '<meta name="robots" content="noindex">'


@contextmanager
def visiting(kit, tab, **options):
    """Yield a tab on the site, which is served under a path, and the server."""
    kit.write({"icon.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>'})
    with serving({"/docs/v1/": kit.files}, STRICT) as server:
        view = tab(**options)
        view.top = f"{server.url}/docs/v1/"
        view.goto(view.top + "start.html")
        view.search = lambda query, **options: view.evaluate(SEARCH, [query, options])
        view.found = lambda query, **options: [
            result["url"].removeprefix(view.top)
            for result in view.search(query, **options)["results"]
        ]
        yield view, server


def build(kit, pages, *options, status=0):
    start = page("<button data-searchkit>Search</button>", "Start", TAG + NOINDEX)
    kit.write({"start.html": start} | pages)
    return kit.run("static", kit.files, *options, status=status)
