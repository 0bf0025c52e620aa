"""A search engine for a site or an intranet.

Programs use `searchkit.Index`, which docs/library.md describes. The names in `__init__.pyi`, and
`searchkit.wsgi:application`, are the whole Python interface. To find your way in the source, read
docs/architecture.md.
"""

__version__ = "0.1.0"


def _homes() -> dict[str, str]:
    with open(__file__ + "i", encoding="utf-8") as stub:
        return {words[3]: words[1] for words in map(str.split, stub) if words[:1] == ["from"]}


def __getattr__(name: str) -> object:
    """Import an offered name when it is used, since every CGI search imports this file."""
    if name == "__all__":
        return sorted(_homes())
    if name[:1].isupper() and (home := _homes().get(name)):
        return getattr(__import__(home, fromlist=[name]), name)
    raise AttributeError(f"module 'searchkit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_homes(), "__version__"]
