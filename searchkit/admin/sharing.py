"""What the web server's user must be able to read and write."""

import grp
import os
from collections.abc import Iterator
from pathlib import Path

from searchkit.config.storage import read_storage
from searchkit.errors import SearchkitError, UsageError
from searchkit.layout import IndexFolder, make_folder
from searchkit.store import web_folder

READ, WRITE, ENTER = 4, 2, 1
_MARK = "web-group"
_READ_BY_SEARCHES = (
    "search.db",
    "overlay.db",
    "reports.db",
    "searchd.cnf",
    "dir.cnf",
    "storage.cnf",
    "logins",
)


def group_id(name: str) -> int:
    try:
        return int(name) if name.isdecimal() else grp.getgrnam(name).gr_gid
    except (KeyError, ValueError):
        raise UsageError(
            f"there is no group {name!r}; on Debian the web server's is www-data"
        ) from None


def web_group(folder: IndexFolder) -> str | None:
    """The group that `deploy` was last told of."""
    mark = Path(folder.file(_MARK))
    return mark.read_text().strip() if mark.exists() else None


def _permits(path: Path, group: int, right: int) -> bool:
    status = path.stat()
    return (status.st_mode >> 3 if status.st_gid == group else status.st_mode) & right == right


def closed_folders(paths: list[str], group: int) -> list[Path]:
    """The first folder on the way to each path that the group cannot enter."""
    closed = []
    for path in (way for each in paths for way in (Path(each).absolute(), Path(each).resolve())):
        ways = [each for each in (*reversed(path.parents), path) if each.is_dir()]
        closed += [each for each in ways if not _permits(each, group, ENTER)][:1]
    return list(dict.fromkeys(closed))


def _read_files(folder: IndexFolder) -> Iterator[Path]:
    yield from (path for name in _READ_BY_SEARCHES if (path := Path(folder.file(name))).exists())
    storage = read_storage(folder)
    yield from (path for path in map(Path, (storage.login_file, storage.ca_file)) if path.is_file())
    yield from Path(folder.data, "frontend").glob("*")


def problems(folder: IndexFolder, group: int) -> list[str]:
    found = [
        f"cannot enter {path}" for path in closed_folders([folder.search_db, folder.web], group)
    ]
    found += [
        f"cannot read {path}" for path in _read_files(folder) if not _permits(path, group, READ)
    ]
    web = Path(folder.web)
    writable = [web, *web.glob("*")] if web.is_dir() else []
    found += [f"cannot write {path}" for path in writable if not _permits(path, group, WRITE)]
    return found + [f"has no folder {web}"] * (not writable)


def share(folder: IndexFolder, group_name: str) -> None:
    """The web folder becomes the group's to write, and what is published its to read."""
    group = group_id(group_name)
    for path in (folder.path, folder.generations):
        make_folder(path)
    web_folder.shared_folder(folder.web)
    try:
        for path in (folder.path, folder.generations):
            _grant(Path(path), group, READ | ENTER)
        for file in (*_read_files(folder), *Path(folder.generations).glob("*.db")):
            if file.name == "logins" or not _permits(file, group, READ):
                _grant(file, group, READ)
        web = Path(folder.web)
        for each in (web, *web.rglob("*")):
            if not each.is_symlink() and os.geteuid() in (0, each.stat().st_uid):
                os.chown(each, -1, group)
                each.chmod(web_folder.FOLDER_MODE if each.is_dir() else web_folder.FILE_MODE)
    except PermissionError as error:
        raise SearchkitError(
            f"cannot give {error.filename} to the group {group_name}; join that group "
            f"(usermod -aG {group_name} USER) and log in again, or run this as root"
        ) from None
    Path(folder.file(_MARK)).write_text(group_name + "\n")


def _grant(path: Path, group: int, rights: int) -> None:
    os.chown(path, -1, group)
    path.chmod(path.stat().st_mode & 0o7707 | rights << 3)
