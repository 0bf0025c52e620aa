"""Lists the files that a crawl of a folder takes in."""

import os
from collections.abc import Iterator

from searchkit import urls
from searchkit.crawl.policy.scope import WANTED, Decision, Folder


def walk(folder: Folder) -> Iterator[tuple[str, Decision]]:
    """Yield each file's address with a decision. Skip dot-files, and refuse links that lead out."""
    root = os.path.realpath(folder.path)
    waiting = [(root, folder.base, 0)]
    while waiting:
        path, address, depth = waiting.pop()
        try:
            entries = sorted(os.scandir(path), key=lambda entry: entry.name)
        except OSError as error:
            yield address, Decision("unreadable_file", str(error.strerror))
            continue
        for entry in entries:
            if entry.name.startswith((".", "~$")):  # the latter is Office's mark of an open file
                continue
            url = urls.of_file(address, os.fsencode(entry.name))
            if entry.is_symlink() and not is_inside(entry.path, root):
                yield (
                    url,
                    Decision(
                        "leaves_folder", os.readlink(entry.path).encode(errors="replace").decode()
                    ),
                )
            elif entry.is_dir(follow_symlinks=False):
                # A link to a folder inside is left alone: its files are found where they are.
                waiting.append((entry.path, url + "/", depth + 1))
            elif os.path.isfile(entry.path):
                too_deep = folder.depth is not None and depth > folder.depth
                yield url, Decision("depth", f"--depth {folder.depth}") if too_deep else WANTED


def is_inside(path: str, root: str) -> bool:
    return os.path.commonpath([os.path.realpath(path), root]) == root
