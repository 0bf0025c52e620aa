"""Grants and checks the access that the web server's group and the index's owner need."""

import grp
import os
import pwd
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from searchkit import local_users
from searchkit.config.storage import read_storage
from searchkit.errors import Error, UsageError
from searchkit.layout import IndexFolder, make_folder, write_text
from searchkit.store.database import CrawlDb
from searchkit.store.overlay import keep_local_users_out
from searchkit.visitors import web_folder

READ, WRITE, ENTER = 4, 2, 1
_OWN_ENDINGS = (".db", "-wal", "-shm", ".lock", ".log", "searchd.json", "-paused", "web-group")
_LOG_PART = re.compile(r"\.log\.(\d{4}|other)$")  # what `logsplit` writes
_READ_BY_SEARCHES = (
    "search.db",
    "overlay.db",
    "reports.db",
    "searchd.cnf",
    "access.cnf",
    "dir.cnf",
    "storage.cnf",
    "logins",
)


def group_id(name: str) -> int:
    """Return the id of a group that is given by name or by number."""
    try:
        return int(name) if name.isdecimal() else grp.getgrnam(name).gr_gid
    except (KeyError, ValueError):
        raise UsageError(
            f"there is no group {name!r}", "on Debian the web server's is www-data"
        ) from None


def _permits(path: Path, group: int, right: int) -> bool:
    status = path.stat()
    return (status.st_mode >> 3 if status.st_gid == group else status.st_mode) & right == right


def closed_folders(paths: list[str], group: int) -> list[Path]:
    """Return, for each path, the first folder on the way that the group cannot enter."""
    closed = []
    for path in (way for given in paths for way in (Path(given).absolute(), Path(given).resolve())):
        ways = [step for step in (*reversed(path.parents), path) if step.is_dir()]
        closed += [way for way in ways if not _permits(way, group, ENTER)][:1]
    return list(dict.fromkeys(closed))


def _read_files(folder: IndexFolder) -> Iterator[Path]:
    """Yield the files that a search must be able to read."""
    yield from (path for name in _READ_BY_SEARCHES if (path := Path(folder.file(name))).exists())
    storage = read_storage(folder)
    yield from (path for path in map(Path, (storage.login_file, storage.ca_file)) if path.is_file())
    yield from Path(folder.data, "frontend").glob("*")
    if os.path.exists(folder.vectors):
        yield Path(folder.vectors)


def problems(folder: IndexFolder, group: int) -> list[str]:
    """Return what the group cannot do and must, in phrases such as "cannot read PATH"."""
    found = [
        f"cannot enter {path}" for path in closed_folders([folder.search_db, folder.web], group)
    ]
    found += [
        f"cannot read {path}" for path in _read_files(folder) if not _permits(path, group, READ)
    ]
    web = Path(folder.web)
    writable = [web, *web.glob("*")] if web.is_dir() else []
    found += [f"cannot write {path}" for path in writable if not _permits(path, group, WRITE)]
    return found if writable else [*found, f"has no folder {web}"]


def strays(folder: IndexFolder) -> tuple[str, list[str]]:
    """Return the index's owner, and the files of other users that may lock that owner out."""
    owner = os.stat(folder.path).st_uid or os.stat(folder.data).st_uid
    if not owner:
        return "root", []
    found = [path for path in _all_files(folder) if _is_stray(folder, path, owner)]
    try:
        return pwd.getpwuid(owner).pw_name, list(map(str, found))
    except KeyError:
        return str(owner), list(map(str, found))


def _all_files(folder: IndexFolder) -> Iterator[Path]:
    logs = Path(folder.logs)
    yield from (Path(folder.path), logs)
    for name in ("searchkit.log", f"{folder.name}_spider.log", f"{folder.name}_searchd.log"):
        yield logs / name
        yield from sorted(path for path in logs.glob(f"{name}.*") if _LOG_PART.search(path.name))
    for parent, folders, files in os.walk(folder.path):  # which passes over what it cannot read
        yield from (Path(parent, name) for name in sorted(folders + files))


def _is_stray(folder: IndexFolder, path: Path, owner: int) -> bool:
    try:
        status = path.lstat()
    except OSError:
        return False
    if path.parent.is_relative_to(folder.web):  # the web server's user makes files there
        return status.st_uid == 0
    # The operator's own files, such as a configuration that root wrote, need only be readable.
    is_written_by_us = (
        path.is_dir() or path.name.endswith(_OWN_ENDINGS) or bool(_LOG_PART.search(path.name))
    )
    return status.st_uid != owner and (is_written_by_us or not _may_read(owner, status))


def _may_read(user: int, status: os.stat_result) -> bool:
    with suppress(KeyError):
        account = pwd.getpwuid(user)
        if status.st_gid in os.getgrouplist(account.pw_name, account.pw_gid):
            return bool(status.st_mode >> 3 & READ)
    return bool(status.st_mode & READ)


def share(folder: IndexFolder, group_name: str) -> None:
    """Let a group write the web folder and read what is published, and remember that group."""
    group = group_id(group_name)
    for path in (folder.path, folder.generations):
        make_folder(path, folder.data)
    web_folder.make(folder)
    try:
        for path in (folder.path, folder.generations):
            _grant(Path(path), group, READ | ENTER)
        for file in (*_read_files(folder), *Path(folder.generations).glob("*.db")):
            if file.name == "logins" or not _permits(file, group, READ):
                _grant(file, group, READ)
        web = Path(folder.web)
        for inner in (web, *web.rglob("*")):
            if not inner.is_symlink() and os.geteuid() in (0, inner.stat().st_uid):
                os.chown(inner, -1, group)
                is_folder = inner.is_dir()
                inner.chmod(
                    web_folder.FOLDER_MODE if is_folder else web_folder.file_mode(str(inner))
                )
    except PermissionError as error:
        raise Error(
            f"cannot give {error.filename} to the group {group_name}",
            f"join that group (usermod -aG {group_name} USER) and log in again, "
            "or run this as root",
        ) from None
    write_text(folder.web_group_file, group_name + "\n")


def admit_server(folder: IndexFolder, account: pwd.struct_passwd | None) -> None:
    """Share the index with the user of `searchd --user`, unless another group has it."""
    if not folder.exists():
        return
    is_guest = account and os.geteuid() == 0 and account.pw_uid != os.stat(folder.path).st_uid
    is_unshared = is_guest and local_users.server_group(folder) is None
    if account and (is_unshared or not os.path.lexists(folder.web)):
        for path in web_folder.make(folder):
            os.chown(path, -1, account.pw_gid)
    local_users.keep_out(folder)
    if os.access(folder.crawl_db, os.W_OK):
        with suppress(Error), CrawlDb(folder) as db:  # searches do not need that file
            keep_local_users_out(db)
    if is_unshared and local_users.is_for_owner_alone(folder):
        local_users.close(folder)
    if account and is_guest and not _may_read(account.pw_uid, os.stat(folder.path)):
        raise Error(
            f"the user {account.pw_name} cannot enter {folder.path}",
            "run `deploy` with one of that user's groups as --web-group",
        )


def _grant(path: Path, group: int, rights: int) -> None:
    os.chown(path, -1, group)
    path.chmod(path.stat().st_mode & 0o7707 | rights << 3)
