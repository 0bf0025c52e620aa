"""Finds the mistakes in frontend/ before a visitor does."""

from searchkit.config.frontend import front_end_file, front_end_names, read_front_end
from searchkit.errors import SearchkitError
from searchkit.layout import IndexFolder
from searchkit.web.page import INCLUDES, included, templates_of


def front_end_mistakes(folder: IndexFolder) -> list[str]:
    """Of the front ends that may search this index."""
    files = [front_end_file(folder.data, name) for name in front_end_names(folder.data)]
    mistakes = []
    for path in (*files, front_end_file(folder.data, "search")):  # none stands for the built-in
        try:
            front_end = read_front_end(folder.data, path)
            if front_end.index in ("", folder.name):
                templates_of(front_end)
                for name in INCLUDES:
                    included(front_end, name)
        except SearchkitError as error:
            mistakes.append(str(error))
    return list(dict.fromkeys(mistakes))
