"""Finds the mistakes in the data folder's frontend/ files before a visitor does."""

import re

from searchkit.config.frontend import FrontEnd, front_end_file, front_end_names, read_front_end
from searchkit.config.grammar import nearest
from searchkit.config.searchd import read_search_config
from searchkit.errors import ConfigError, Error, RequestError
from searchkit.layout import IndexFolder
from searchkit.search.matching import period_of
from searchkit.search.options import page_too_large
from searchkit.web.rendering import built_in_templates, includes_of, templates_of
from searchkit.web.template_language import Templates

_ORIGIN = r"(?!http://.*:80$|https://.*:443$)[a-z+.-]+://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::\d+)?"


def front_end_mistakes(folder: IndexFolder) -> list[Error]:
    """Return the mistakes in the front ends that may search this index."""
    # With no search.cnf, the built-in programs still use the include files.
    names = dict.fromkeys([*front_end_names(folder.data), "search"])
    mistakes = _origin_mistakes(folder)
    for name in names:
        path = front_end_file(folder.data, name)
        try:
            front_end = read_front_end(folder.data, path)
            if front_end.index in ("", folder.name):
                _check_names(templates_of(front_end))
                includes_of(front_end)
                _check_defaults(front_end, folder)
            elif not (front_end.searchd or IndexFolder(folder.data, front_end.index).exists()):
                cause = f"{path}: there is no index '{front_end.index}'"
                mistakes.append(ConfigError(cause, "correct its Index"))
        except RequestError as error:
            mistakes.append(ConfigError(f"{path}: {error.cause}", error.cure))
        except Error as error:
            mistakes.append(error)
    return mistakes


def _origin_mistakes(folder: IndexFolder) -> list[Error]:
    try:
        origins = read_search_config(folder).allow_origins
    except ConfigError:
        return []
    return [
        ConfigError(
            f"{folder.file('searchd.cnf')}: the AllowOrigin {origin} can never match",
            "write a scheme and a host, with no path or usual port, like https://www.example.org",
        )
        for origin in origins
        if origin != "*" and not re.fullmatch(_ORIGIN, origin.lower().rstrip("/"))
    ]


def _check_names(templates: Templates) -> None:
    """A template that nothing shows is most likely misspelt."""
    built_in, used = built_in_templates(), "".join(templates.texts.values()).replace("${T", "$T")
    for name, (path, line) in templates.origins.items():
        is_used = name in built_in or re.search(rf"\$T{re.escape(name)}\b", used)
        if not (is_used or name.startswith(("error_", "field_", "message_", "res0_"))):
            raise ConfigError(
                f"{path}:{line - 1}: nothing shows the template {name}",
                f"the nearest built-in one is {nearest(name, built_in)}",
            )


def _check_defaults(front_end: FrontEnd, folder: IndexFolder) -> None:
    defaults = front_end.defaults
    for date in filter(None, map(defaults.get, ("db", "de"))):
        period_of(date)
    if "ps" in defaults:
        most = read_search_config(folder).max_page_size
        if int(defaults["ps"]) > most:
            raise page_too_large(most)
