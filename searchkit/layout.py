"""Says where the data folder and each index's files are, and who owns what is made there.

Paths are strings, because a CGI search cannot afford to import pathlib.
"""

import os
import stat

from searchkit.errors import IndexUnavailable, StorageError, UsageError

PACKAGE = os.path.dirname(os.path.abspath(__file__))
ACCESS_LIST = "system.posix_acl_access"  # the attribute in which Linux keeps one
DEFAULT_INDEX = "default"
# The data folder's other entries, which no index may be named after.
RESERVED_NAMES = (
    "log",
    "frontend",
    "locwatch",
    "backups",
    "sample-site",
    "sample-config",
    "demo.sh",
)


def checkout() -> str | None:
    """Return the root of the source tree if the program runs from one, or else None."""
    root = os.path.dirname(PACKAGE)
    markers = ("setup.cfg", "bin/searchkit")
    return root if all(os.path.isfile(os.path.join(root, marker)) for marker in markers) else None


def data_folder(chosen: str | None = None) -> str:
    """Return the chosen data folder, or SEARCHKIT_DATA, or the checkout's, or the user's."""
    if chosen := chosen or os.environ.get("SEARCHKIT_DATA"):
        return os.path.abspath(os.path.expanduser(chosen))
    if root := checkout():
        return os.path.join(root, "data")
    shared = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(shared, "searchkit")


def default_index() -> str:
    return os.environ.get("SEARCHKIT_INDEX") or DEFAULT_INDEX


def is_plain_name(name: str) -> bool:
    """Return True if a name is safe as one part of a path."""
    plain = all(letter.isalnum() or letter in "._-" for letter in name)
    return plain and name[:1].isalnum() and len(name) <= 64


def make_folder(path: str, data: str) -> None:
    """Make a folder if need be, and check that it is writable. `data` is the data folder."""
    try:
        make_folder_in(data, path)
        cause = None if os.access(path, os.W_OK | os.X_OK) else "Permission denied"
    except OSError as error:
        cause = error.strerror
    if cause:
        raise StorageError(
            f"cannot write to {path} ({cause})",
            "fix its permissions or choose a folder with --data",
        )


class IndexFolder:
    """The paths of one index's files, which need not exist yet."""

    def __init__(self, data: str, name: str = DEFAULT_INDEX) -> None:
        if not is_plain_name(name) or name in RESERVED_NAMES:
            raise UsageError(
                f"{name!r} cannot name an index",
                f"use letters, digits, '.', '-' and '_', and none of: {', '.join(RESERVED_NAMES)}",
            )
        self.data = data
        self.name = name
        self.path = os.path.join(data, name)
        self.crawl_db = self.file("crawl.db")
        self.search_db = self.file("search.db")
        self.overlay_db = self.file("overlay.db")
        self.reports_db = self.file("reports.db")
        self.vectors = self.file("vectors.bin")
        self.models = os.path.join(data, "_models")  # which no index can be named
        self.generations = self.file("generations")
        self.manifests = self.file("ledgers")  # the stored name is an older word
        self.storage_cnf = self.file("storage.cnf")
        self.web = self.file("web")
        self.web_group_file = self.file("web-group")
        self.logs = os.path.join(data, "log")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, IndexFolder) and other.path == self.path

    def __hash__(self) -> int:
        return hash(self.path)

    def file(self, name: str) -> str:
        return os.path.join(self.path, name)

    def holds_pages(self) -> bool:
        """Return True if the folder has crawled or published pages of its own."""
        return os.path.lexists(self.crawl_db) or os.path.lexists(self.search_db)

    def exists(self) -> bool:
        """Return True if there is an index here.

        A second web host has only the published files, or only the address of a cluster.
        """
        return self.holds_pages() or os.path.lexists(self.storage_cnf)

    def missing(self) -> IndexUnavailable:
        """Return the error to raise when the index, or its crawl.db, is not there."""
        option = "" if self.name == DEFAULT_INDEX else f" --index {self.name}"
        if os.path.isdir(self.path) and not os.access(self.path, os.X_OK):
            return IndexUnavailable(
                f"this user cannot enter {self.path}",
                "for a web server, run `deploy` with its group as --web-group",
            )
        if self.exists() and not os.path.lexists(self.crawl_db):
            return IndexUnavailable(
                f"{self.path} has no crawl.db",
                "run this on the machine that crawls, or if this "
                f"is the one, restore a backup or run `crawl URL{option}`",
            )
        return IndexUnavailable(
            f"there is no index '{self.name}' in {self.data}", f"make it with `crawl URL{option}`"
        )


def all_indexes(data: str) -> list[IndexFolder]:
    names = sorted(os.listdir(data)) if os.path.isdir(data) else []
    folders = [
        IndexFolder(data, name)
        for name in names
        if is_plain_name(name) and name not in RESERVED_NAMES
    ]
    return [folder for folder in folders if folder.exists()]


def adopt(path: str | os.PathLike[str]) -> None:
    """Give a file or folder that root has made to the owner of the folder that it is in."""
    if os.geteuid():
        return
    parent, status = os.stat(os.path.dirname(path)), os.lstat(path)
    # The owner could have put a hard link to one of root's own files there.
    if (
        parent.st_uid
        and not status.st_uid
        and (status.st_nlink == 1 or stat.S_ISDIR(status.st_mode))
    ):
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
