"""Keeps the machine's other users out of an index's files, once any of its pages is closed.

The folder is never opened again, since an earlier generation may hold what was closed.
"""

import grp
import os
import pwd
from contextlib import suppress
from pathlib import Path

from searchkit.config.access import EVERYONE, read_access
from searchkit.config.searchd import read_search_config
from searchkit.crawl.db import protections
from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import ConfigError
from searchkit.layout import IndexFolder
from searchkit.readers import limits_on, protection_in
from searchkit.storage.files import share_like


def web_group(folder: IndexFolder) -> str | None:
    """Return the group that `deploy --web-group` last named, or None."""
    record = Path(folder.web_group_file)
    return record.read_text().strip() if record.exists() else None


def is_for_owner_alone(folder: IndexFolder) -> bool:
    return not os.stat(folder.path).st_mode & 0o077


def keep_out(db: CrawlDb) -> None:
    """Close the folder if need be. Call this before anything is published."""
    if _admits_others(db.folder) and _has_closed_pages(db):
        close(db.folder)


def close(folder: IndexFolder) -> None:
    """Leave the index to its owner and to the server's group. New files follow their folder."""
    group = server_group(folder)
    published = [folder.overlay_db, folder.reports_db, folder.vectors, folder.search_db]
    inner = [Path(folder.generations), Path(folder.manifests)]
    with suppress(PermissionError):  # only its owner can, and `status` names another's files
        if group not in (None, os.stat(folder.path).st_gid):
            with suppress(PermissionError):  # which `status` reports too
                os.chown(folder.path, -1, group or 0)
        status = os.stat(folder.path)
        os.chmod(folder.path, status.st_mode & 0o7700 | (0o050 if status.st_gid == group else 0))
        for path in (*inner, *map(Path, published), *(f for own in inner for f in own.glob("*"))):
            if path.exists() and not path.is_symlink():
                share_like(folder.path, path)


def _admits_others(folder: IndexFolder) -> bool:
    status = os.stat(folder.path)
    is_for_group = status.st_mode & 0o070 and status.st_gid != server_group(folder)
    return bool(status.st_mode & 0o007 or is_for_group)


def _has_closed_pages(db: CrawlDb) -> bool:
    with suppress(ConfigError):
        if read_search_config(db.folder).require_user:
            return True
    try:
        access = read_access(db.folder)
    except ConfigError:  # which closes every page
        return True
    if any(EVERYONE not in rule.readers for rule in access.rules):
        return True
    pages = protections.guarded(db)
    return any(limits_on(url, protection_in(stored), access) for url, stored in pages)


def server_group(folder: IndexFolder) -> int | None:
    """Return `deploy`'s web group, or else the group that the server has been given otherwise.

    `searchd --user` gives it the web folder. An operator may have shared the index by hand.
    """
    with suppress(KeyError):
        if name := web_group(folder):
            return int(name) if name.isdecimal() else grp.getgrnam(name).gr_gid
    status, own_groups = os.stat(folder.path), set[int]()
    with suppress(KeyError):
        own_groups = {pwd.getpwuid(status.st_uid).pw_gid}
    if not status.st_mode & 0o007 and status.st_mode & 0o010 and status.st_gid not in own_groups:
        return status.st_gid
    of_web = os.stat(folder.web).st_gid if os.path.isdir(folder.web) else status.st_gid
    return None if of_web in (status.st_gid, *own_groups) else of_web
