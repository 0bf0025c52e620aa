"""Writes and unpacks backups.

A backup is a zip of all that cannot be derived: crawl.db, configuration and visitors' data.
"""

import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from searchkit import local_users
from searchkit.admin import permissions
from searchkit.config.access import access_files, read_access
from searchkit.config.grammar import files_of
from searchkit.config.searchd import KEYS as SEARCHD_KEYS
from searchkit.config.searchd import read_search_config
from searchkit.config.storage import read_storage
from searchkit.errors import ConfigError, Error, UsageError
from searchkit.layout import IndexFolder, adopt, make_folder
from searchkit.storage import databases, files
from searchkit.storage.files import scratch_folder
from searchkit.store import maintenance
from searchkit.store.database import CrawlDb
from searchkit.visitors import query_log, web_folder
from searchkit.visitors.proposals_db import Visitors

FORMAT = 1
SET_ASIDE = ".from-backup"
_MANIFEST = "backup.json"
_TRY_ANOTHER = "name another file that `stortool --backup` wrote"
# In the index's folder, these are derived, or belong to this machine or this moment.
_LEFT_OUT = (
    "generations",
    "ledgers",
    "web",
    "web-group",
    "searchd.json",
    "publishing-paused",
    "folder-mark",
    "vectors.bin",
)
_LEFT_OUT_ENDINGS = (".db", ".db-wal", ".db-shm", ".db-journal", ".lock", ".tmp", ".zip")


def _own_files(folder: IndexFolder) -> Iterator[Path]:
    for entry in sorted(Path(folder.path).iterdir()):
        if entry.name not in _LEFT_OUT and not entry.name.endswith(_LEFT_OUT_ENDINGS):
            for path in filter(Path.is_file, (entry, *sorted(entry.rglob("*")))):
                if not any(
                    name.endswith(_LEFT_OUT_ENDINGS) for name in path.relative_to(entry).parts
                ):
                    yield path


def _members(folder: IndexFolder, target: Path) -> Iterator[tuple[Path, str]]:
    """Yield each plain file to back up, with its name in the archive."""
    of_index = ((path, Path("index", path.relative_to(folder.path))) for path in _own_files(folder))
    front_ends = filter(Path.is_file, Path(folder.data, "frontend").rglob("*"))
    shared = ((path, path.relative_to(folder.data)) for path in front_ends)
    logs = (Path(entry) for entry in web_folder.files_in(folder, query_log.NAME))
    for path, name in chain(of_index, shared, ((log, log.relative_to(folder.web)) for log in logs)):
        if not (target.exists() and path.samefile(target)) and not _is_live_database(folder, path):
            yield path, str(name)


def _is_live_database(folder: IndexFolder, path: Path) -> bool:
    """Return True if the path is crawl.db or one of its side files, under any name.

    Reading one as a plain file would drop this process's locks on it.
    """
    live = (folder.crawl_db + ending for ending in ("", "-wal", "-shm"))
    return any(os.path.exists(file) and path.samefile(file) for file in live)


def back_up(db: CrawlDb, target: Path) -> None:
    """Write a backup to `target`. An existing file is replaced only if it is empty or a backup."""
    folder = db.folder
    if target.exists() and (
        target.is_dir() or _is_live_database(folder, target) or not _is_backup(target)
    ):
        raise UsageError(
            f"{target} exists and is no backup, so it was left alone", "name another file"
        )
    make_folder(str(target.parent), folder.data)
    is_inside = target.is_relative_to(folder.data)
    with scratch_folder(target.parent, "backup", adopted=is_inside) as work:
        files.check_room(str(work), 2 * os.path.getsize(folder.crawl_db))
        copy, draft = work / "crawl.db", work / "backup.zip"
        maintenance.copy_to(db, str(copy))
        draft.touch(0o600)  # it holds logins
        with zipfile.ZipFile(
            draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            members = list(_members(folder, target))
            # A zip's names are UTF-8, and a file's need not be.
            escaped = {name: quote(os.fsencode(name)) for _, name in members if not _is_text(name)}
            manifest = {"format": FORMAT, "index": folder.name, "proposals": _proposals(folder)}
            archive.writestr(_MANIFEST, json.dumps(manifest | {"escaped": list(escaped.values())}))
            archive.write(copy, "crawl.db")
            for path, name in members:
                archive.write(path, escaped.get(name, name))
        files.sync(draft)
        adopt(draft)
        draft.replace(target)


def _is_text(name: str) -> bool:
    """Return True if a file name is valid Unicode, and so can be a name in a zip."""
    return name.encode(errors="replace").decode() == name


def _proposals(folder: IndexFolder) -> dict[str, float]:
    # The web server's user can spoil that file, and must not stop backups. `status` reports it.
    with suppress(*databases.DAMAGE, OSError), Visitors(folder) as visitors:
        return visitors.proposals()
    return {}


def _is_backup(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return _MANIFEST in archive.namelist()
    return path.stat().st_size == 0


def unpack(source: Path, work: Path) -> tuple[str, dict[str, float]]:
    """Unpack a backup into `work` and check it. Return its index's name and its proposals."""
    try:
        with zipfile.ZipFile(source) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] > FORMAT:
                raise Error(
                    f"{source} has the newer format {manifest['format']}", "upgrade searchkit"
                )
            files.check_room(str(work), sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist():
                if member.filename in manifest.get("escaped", ()):
                    member.filename = os.fsdecode(unquote_to_bytes(member.filename))
                os.chmod(archive.extract(member, work), member.external_attr >> 16 & 0o777 | 0o600)
        name, proposals = manifest["index"], dict(manifest["proposals"])
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError) as error:
        raise UsageError(
            f"{source} is damaged, or no backup ({error}), so nothing was changed", _TRY_ANOTHER
        ) from None
    if fault := maintenance.fault_of_crawl(str(work / "crawl.db")):
        raise UsageError(
            f"the database in {source} is damaged ({fault}), so nothing was changed", _TRY_ANOTHER
        )
    return name, proposals


def unpacked(work: Path) -> IndexFolder:
    """Return the unpacked backup as an index, so that its database can be opened."""
    folder = IndexFolder(str(work), "database")
    folder.crawl_db = str(work / "crawl.db")
    return folder


def _may_name_cluster(folder: IndexFolder) -> bool:
    try:
        return bool(read_storage(folder).nodes)
    except ConfigError:  # as for an Include from elsewhere
        return True


def keep_storage(work: Path, folder: IndexFolder, is_another: bool) -> bool:
    """Choose the storage.cnf to restore, and return True if the backup's was set aside.

    A restore must not take a folder off its cluster. Nor may the backup of another index
    (`is_another`) replace what that index has published in a cluster.
    """
    unpacked = IndexFolder(str(work), "index")
    has_cluster = _may_name_cluster(unpacked)
    if has_cluster and not is_another:
        return False
    names = ["storage.cnf"] if has_cluster else []
    if is_another:
        names.append("publisher")
    for name in names:
        with suppress(FileNotFoundError):
            os.replace(unpacked.file(name), unpacked.file(name + SET_ASIDE))
    if _may_name_cluster(folder):
        make_folder(unpacked.path, folder.data)
        shutil.copy(folder.storage_cnf, unpacked.storage_cnf)
    return has_cluster


def _guarding_files(folder: IndexFolder) -> list[str]:
    """Return the live files that say who may search, and who may find what."""
    found = [*access_files(folder), *filter(os.path.exists, [folder.file("logins")])]
    with suppress(ConfigError):
        config = read_search_config(folder)
        if (
            config.require_user
            or config.allow_from
            or config.admin_users
            or not config.cached_copies
        ):
            found += files_of(folder.file("searchd.cnf"), SEARCHD_KEYS)
    return found


def withdraw_openings(work: Path, folder: IndexFolder) -> bool:
    """Make comments of the backup's `Public` lines, if the live index does without access.cnf."""
    if not folder.holds_pages() or access_files(folder):
        return False
    with suppress(ConfigError):  # with which the restored search stays closed
        rules = read_access(IndexFolder(str(work), "index")).rules
        places = {rule.statement.place for rule in rules if rule.statement.key == "Public"}
        for name, _, number in (place.rpartition(":") for place in places):
            if (path := Path(name)).is_relative_to(work):
                lines = path.read_text("utf-8-sig").split("\n")
                lines[int(number) - 1] = "# " + lines[int(number) - 1]
                path.write_text("\n".join(lines), "utf-8")
        return bool(places)
    return False


def put_in_place(work: Path, folder: IndexFolder, proposals: dict[str, float]) -> None:
    """Move an unpacked backup's files, other than crawl.db, into the index.

    The caller must hold the crawl and publish locks. Indexes share the front ends, so none of those
    is overwritten.
    """
    # Who may read what is today's decision, and no restore may open a page again.
    kept = [
        Path(guard) for guard in _guarding_files(folder) if Path(guard).is_relative_to(folder.path)
    ]
    for path in kept:
        (work / "index" / path.relative_to(folder.path)).unlink(missing_ok=True)
    for path in set(Path(folder.path).glob("*.cnf")).difference(kept):
        if not (work / "index" / path.name).exists():
            path.replace(path.with_suffix(".cnf.before-restore"))
    _move_files(work / "index", Path(folder.path), folder.data, overwrite=True)
    _move_files(work / "frontend", Path(folder.data, "frontend"), folder.data, overwrite=False)
    if (work / query_log.NAME).is_dir():
        logs = Path(web_folder.part(folder, query_log.NAME))
        _move_files(work / query_log.NAME, logs, folder.data, overwrite=False)
    if proposals:
        with Visitors(folder, create=True) as visitors:
            visitors.restore(proposals)
    if group := local_users.web_group(folder):
        permissions.share(folder, group)


def _move_files(source: Path, target: Path, data: str, overwrite: bool) -> None:
    for path in filter(Path.is_file, sorted(source.rglob("*"))):
        place = target / path.relative_to(source)
        if overwrite or not os.path.lexists(place):
            make_folder(str(place.parent), data)
            shutil.move(path, place)
            adopt(place)
