"""Keeps the machine's other users out of an index's files, once any of its pages is closed.

The folder is never opened again, since an earlier generation may hold what was closed.
"""

import grp
import os
import pwd
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from searchkit.config.access import read_access
from searchkit.config.searchd import read_search_config
from searchkit.errors import ConfigError
from searchkit.layout import ACCESS_LIST, IndexFolder


def web_group(folder: IndexFolder) -> str | None:
    """Return the group that `deploy --web-group` last named, or None."""
    record = Path(folder.web_group_file)
    return record.read_text().strip() if record.exists() else None


def server_group(folder: IndexFolder) -> int | None:
    """Return `deploy`'s web group, or else the group that the server has been given otherwise.

    `searchd --user` gives it the web folder. An operator may have shared the index by hand.
    """
    with suppress(KeyError):
        if name := web_group(folder):
            return int(name) if name.isdecimal() else grp.getgrnam(name).gr_gid
    status, own_group = os.stat(folder.path), None
    with suppress(KeyError):
        own_group = pwd.getpwuid(status.st_uid).pw_gid
    if not status.st_mode & 0o007 and status.st_mode & 0o010 and status.st_gid != own_group:
        return status.st_gid
    of_web = os.stat(folder.web).st_gid if os.path.isdir(folder.web) else status.st_gid
    return None if of_web in (status.st_gid, own_group) else of_web


def is_for_owner_alone(folder: IndexFolder) -> bool:
    return not os.stat(folder.path).st_mode & 0o077


def keep_out(folder: IndexFolder, has_closed_pages: Callable[[], bool] = lambda: False) -> None:
    """Close the folder if its rules, or else its pages, call for that and this user can."""
    is_own = os.path.isdir(folder.path) and os.geteuid() in (0, os.stat(folder.path).st_uid)
    if is_own and _admits_others(folder) and (_has_closing_rules(folder) or has_closed_pages()):
        close(folder)


def close(folder: IndexFolder) -> None:
    """Leave the index to its owner and to the server's group. New files follow their folder."""
    from searchkit.storage.files import share_like  # which would slow the start of every search

    group = server_group(folder)
    if group is not None:
        with suppress(PermissionError):  # the owner is not in that group, as `status` reports
            os.chown(folder.path, -1, group)
    if _has_access_list(folder):
        os.removexattr(folder.path, ACCESS_LIST)
    status = os.stat(folder.path)
    os.chmod(folder.path, status.st_mode & 0o7700 | (0o050 if status.st_gid == group else 0))
    inner = [Path(folder.generations), Path(folder.manifests)]
    published = map(Path, (folder.overlay_db, folder.reports_db, folder.vectors, folder.search_db))
    for path in (
        *inner,
        *published,
        *(file for inner_path in inner for file in inner_path.glob("*")),
    ):
        with suppress(FileNotFoundError, PermissionError):  # `status` names another user's files
            if not path.is_symlink():
                share_like(folder.path, path)


def _has_access_list(folder: IndexFolder) -> bool:
    with suppress(OSError, AttributeError):  # the system has none
        return ACCESS_LIST in os.listxattr(folder.path)
    return False


def _admits_others(folder: IndexFolder) -> bool:
    status = os.stat(folder.path)
    if status.st_mode & 0o007 or _has_access_list(folder):
        return True
    return bool(status.st_mode & 0o070) and status.st_gid != server_group(folder)


def _has_closing_rules(folder: IndexFolder) -> bool:
    with suppress(ConfigError):
        if read_search_config(folder).require_user:
            return True
    try:
        return any(rule.closes for rule in read_access(folder).rules)
    except ConfigError:  # which closes every page
        return True
