"""Gives the files that a command makes as root to the owner of the data folder."""

import os
import stat


def adopt(path: str | os.PathLike[str]) -> None:
    """Give a file or folder that root has made to the owner of the folder that it is in."""
    if os.geteuid():
        return
    parent, own = os.stat(os.path.dirname(path)), os.lstat(path)
    # The owner could have put a hard link to one of root's own files there.
    if parent.st_uid and not own.st_uid and (own.st_nlink == 1 or stat.S_ISDIR(own.st_mode)):
        os.chown(path, parent.st_uid, parent.st_gid, follow_symlinks=False)


def adopt_in(data: str, path: str | os.PathLike[str]) -> None:
    """Adopt a file at a path that the user chose, if that is inside the data folder."""
    if (path := os.path.abspath(path)).startswith(f"{data}/"):
        adopt(path)


def make_folder_in(data: str, path: str | os.PathLike[str]) -> None:
    """Make a folder with its parents. Those inside the data folder get that folder's owner."""
    parent = os.path.dirname(path)
    if not f"{parent}/".startswith(f"{data}/"):
        os.makedirs(path, exist_ok=True)
    elif not os.path.isdir(path):
        make_folder_in(data, parent)
        os.makedirs(path, exist_ok=True)
        adopt(path)


def write_text(path: str, text: str) -> None:
    """Write a file, and give it to its folder's owner if this runs as root."""
    with open(path, "w", encoding="utf-8") as file:
        adopt(path)
        file.write(text)
