"""The web folder: the one place that the web server's user writes.

Two users share it through its group, so what is made there is made writable for the group. That
user can also plant links there, so none is followed.
"""

from __future__ import annotations

import os

from searchkit.layout import IndexFolder

FILE_MODE = 0o660
FOLDER_MODE = 0o2770


def shared_folder(path: str) -> str:
    try:
        os.mkdir(path)
        os.chmod(path, FOLDER_MODE)
    except FileExistsError:
        if os.path.islink(path):
            raise PermissionError(13, "It is a symbolic link", path) from None
    return path


def part(folder: IndexFolder, name: str) -> str:
    """A folder inside the web folder, made if need be."""
    if not os.path.isdir(folder.web):
        shared_folder(folder.web)
    return shared_folder(os.path.join(folder.web, name))


def open_shared(path: str, flags: int) -> int:
    """An opener for `open`."""
    descriptor = os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, FILE_MODE)
    status = os.fstat(descriptor)
    if flags & os.O_CREAT and status.st_uid == os.geteuid() and status.st_nlink == 1:
        os.fchmod(descriptor, FILE_MODE)
    return descriptor


def files_in(folder: IndexFolder, name: str) -> list[os.DirEntry[str]]:
    path = os.path.join(folder.web, name)
    if os.path.islink(path) or not os.path.isdir(path):
        return []
    return [entry for entry in os.scandir(path) if entry.is_file(follow_symlinks=False)]


def discard(path: str) -> bool:
    """False if someone else was quicker."""
    try:
        os.unlink(path)
    except FileNotFoundError:
        return False
    return True
