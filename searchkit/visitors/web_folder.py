"""Makes and opens files in the web folder, the one place where the web server's user writes.

Two users share it through its group, so what is made there is made writable for the group. The web
server's user can also plant links there, so none is followed.
"""

from __future__ import annotations

import os

from searchkit.layout import IndexFolder, adopt

FOLDER_MODE = 0o2770
CACHE = "cache"
INDEXNOW = "indexnow"
QUERY_LOG = "requests"  # the stored name is an older word


def _shared_folder(path: str) -> str:
    try:
        os.mkdir(path)
        adopt(path)
        os.chmod(path, FOLDER_MODE)
    except FileExistsError:
        if os.path.islink(path):
            raise PermissionError(13, "It is a symbolic link", path) from None
    return path


def make(folder: IndexFolder) -> list[str]:
    """Make the web folder and its parts, and return their paths.

    A part that the web server's user had to make would be closed to an owner outside its group.
    """
    return [folder.web, part(folder, CACHE), part(folder, QUERY_LOG), part(folder, INDEXNOW)]


def part(folder: IndexFolder, name: str) -> str:
    """Return the path of a folder inside the web folder, and make it if need be."""
    if not os.path.isdir(folder.web):
        _shared_folder(folder.web)
    return _shared_folder(os.path.join(folder.web, name))


def file_mode(path: str) -> int:
    """Return the mode for a new file in the web folder.

    If the folder is closed to others, all who can enter it may use its files, because its owner
    need not be in its group.
    """
    return 0o660 if os.stat(os.path.dirname(path)).st_mode & 0o007 else 0o666


def open_shared(path: str, flags: int) -> int:
    """Open a file without following a link, and share it if it is new. This is an `opener`."""
    descriptor = os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o660)
    status = os.fstat(descriptor)
    if flags & os.O_CREAT and status.st_uid == os.geteuid() and status.st_nlink == 1:
        os.fchmod(descriptor, file_mode(path))
        adopt(path)
    return descriptor


def files_in(folder: IndexFolder, name: str) -> list[os.DirEntry[str]]:
    """Return the plain files in one part of the web folder."""
    path = os.path.join(folder.web, name)
    if os.path.islink(path) or not os.path.isdir(path):
        return []
    return [entry for entry in os.scandir(path) if entry.is_file(follow_symlinks=False)]


def discard(path: str) -> bool:
    """Delete a file, and return False if it was gone already."""
    try:
        os.unlink(path)
    except FileNotFoundError:
        return False
    return True
