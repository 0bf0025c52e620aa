"""Writes the entry script and its links, and the lines that servers and schedulers need."""

import compileall
import getpass
import os
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from string import Template

from searchkit import layout, programs
from searchkit.admin import permissions
from searchkit.config.frontend import front_end_names
from searchkit.config.searchd import read_search_config
from searchkit.errors import UsageError
from searchkit.layout import IndexFolder
from searchkit.visitors.indexnow import LARGEST_POST

TEMPLATES = Path(__file__).with_name("templates")
RECIPES = ("apache", "lighttpd", "nginx", "crontab", "systemd", "systemd-searchd", "init")
SCRIPT = "searchkit"
_SIGNATURE = "Written by `searchkit deploy`"
# Each of these would need another escape in each of the files that are printed.
_AWKWARD = set("\"'\\$`%\n")


@dataclass
class Deployment:
    """Where `deploy` puts the links for commands (`bin`) and for CGI programs (`cgi`)."""

    folder: IndexFolder
    bin: Path | None
    cgi: Path | None
    url_path: str

    @property
    def script(self) -> Path:
        return Path(self.bin or self.cgi or ".", SCRIPT)

    def links(self) -> list[Path]:
        """Return the path of each link to the entry script."""
        front_ends = [f"{name}.cgi" for name in front_end_names(self.folder.data)]
        web = (
            [self.cgi / name for name in (*programs.CGI_PROGRAMS, *front_ends)] if self.cgi else []
        )
        return list(dict.fromkeys(web)) + (
            [self.bin / name for name in programs.MODULES] if self.bin else []
        )

    def check(self, web_group: str | None) -> None:
        """Raise for whatever would go wrong, before anything is written."""
        if not self.url_path.replace("/", "").replace("-", "").replace("_", "").isalnum():
            raise UsageError("--url-path is not a plain path", "write it like /search")
        if web_group:
            permissions.group_id(web_group)
        if " " in sys.executable:
            raise UsageError(
                f"no script can start {sys.executable}", "install under a path with no space"
            )
        for path in (self.script, self.cgi or "", self.folder.data, self.url_path):
            if awkward := _AWKWARD.intersection(str(path)):
                raise UsageError(
                    f"{path} holds the character {min(awkward)!r}", "choose a plainer path"
                )
        for path in (self.script, *self.links()):
            if os.path.lexists(path) and not _is_ours(path):
                raise UsageError(
                    f"{path} is another program's, so nothing was written", "choose another folder"
                )

    def serves_another(self) -> bool:
        """Return True if the script that is there has another data folder or index built in."""
        marks = (f'_DATA", {self.folder.data!r})', f'_INDEX", {self.folder.name!r})')
        return self.script.exists() and not all(line in self.script.read_text() for line in marks)

    def write(self) -> None:
        """Write the entry script and its links."""
        for folder in filter(None, (self.bin, self.cgi)):
            layout.make_folder(str(folder), self.folder.data)
        # The server's user cannot write bytecode, and would compile the program for each search.
        compileall.compile_dir(layout.PACKAGE, quiet=2)
        _write_bundle()
        text = _filled(
            "entry",
            python=sys.executable,
            paths=repr(import_paths()),
            data=repr(self.folder.data),
            index=repr(self.folder.name),
        )
        draft = self.script.with_name(".searchkit.tmp")
        draft.write_text(text)
        draft.chmod(0o755)
        draft.replace(self.script)
        for link in self.links():
            draft = link.with_name(".searchkit.tmp")
            draft.unlink(missing_ok=True)
            draft.symlink_to(os.path.relpath(self.script.resolve(), link.parent.resolve()))
            draft.replace(link)

    def share_with(self, group: str) -> list[Path]:
        """Give each index's web folder to a group, and return the folders that keep it out."""
        indexes = {
            served.name: served for served in (self.folder, *layout.all_indexes(self.folder.data))
        }
        for folder in indexes.values():
            permissions.share(folder, group)
        needed = [str(self.script), str(self.cgi or "/"), self.folder.path, sys.executable]
        return permissions.closed_folders(needed + import_paths(), permissions.group_id(group))

    def recipe(self, name: str) -> str:
        """Return the configuration for one of `RECIPES`, filled in for this deployment."""
        config = read_search_config(self.folder)
        asks_login = config.require_user and (TEMPLATES / f"{name}-login").exists()
        return _filled(
            name + ("-login" if asks_login else ""),
            script=str(self.script),
            cgi=str(self.cgi or "CGI_FOLDER"),
            data=self.folder.data,
            index=self.folder.name,
            path=self.url_path,
            port=str(config.port or 8080),
            largest_post=str(LARGEST_POST),
            largest_pages=str(programs.LARGEST_PAGES),
            off="" if config.admin_users else "# ",
            user=getpass.getuser(),
            user_options="--user nobody" if os.geteuid() == 0 else "",
        )


def _write_bundle() -> None:
    """Where the package's folder is not writable, the CGI programs do without."""
    code = (
        f"import sys; sys.path += [path for path in {import_paths()!r} if path not in sys.path]\n"
        "from searchkit import bundle; bundle.write()"
    )
    subprocess.run([sys.executable, "-IS", "-c", code], capture_output=True, check=False)


def import_paths() -> list[str]:
    """Return the folders in which this process found searchkit and its libraries."""
    libraries = str(distribution("PyStemmer").locate_file(""))
    others = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    return list(dict.fromkeys([os.path.dirname(layout.PACKAGE), libraries, *others]))


def _filled(name: str, **values: str) -> str:
    return Template((TEMPLATES / name).read_text()).substitute(values)


def _is_ours(path: Path) -> bool:
    """Return True if `deploy` wrote this script or link, so that it may be replaced."""
    if path.is_symlink():
        return path.name != SCRIPT and os.path.basename(os.readlink(path)) == SCRIPT
    with path.open("rb") as file:
        return _SIGNATURE.encode() in file.read(1_000)
