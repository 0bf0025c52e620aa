"""Operations on a whole index: making, checking, backing up and deleting it."""

from __future__ import annotations

import os
import pathlib

import searchkit
from searchkit import admin
from searchkit.admin import backup
from searchkit.library.base import IndexBase, Path, operation


class Maintaining(IndexBase):
    def exists(self) -> bool:
        """Return True if there is such an index."""
        return self._folder.exists()

    @operation
    def create(self) -> None:
        """Make an empty index with sample configuration. A crawl makes one by itself."""
        admin.lifecycle.create(self._folder)

    @operation
    def status(self, *, quick: bool = False) -> searchkit.Health:
        """Check the index, and mend what can be mended, as the command `status` does.

        With `quick`, it only reads the counts and the configuration, and changes nothing.
        """
        from searchkit.web.checking import front_end_mistakes

        return admin.health.examine(self._folder, front_end_mistakes(self._folder), is_quick=quick)

    @operation
    def check(self) -> list[searchkit.FileCheck]:
        """Read each database whole, and tell whether it is sound."""
        return admin.damage.check_files(self._folder)

    @operation
    def compact(self) -> int:
        """Give unused space back to the disk, and return how many bytes that was."""
        with self._crawl_db() as db:
            return admin.lifecycle.compact(db)

    @operation
    def back_up(self, file: Path) -> None:
        """Write a backup. That is safe during a crawl."""
        with self._crawl_db() as db:
            backup.archive.back_up(db, pathlib.Path(os.path.abspath(file)))

    @operation
    def restore(self, file: Path) -> searchkit.Restoration:
        """Replace the index with a backup, and publish it."""
        return backup.restoring.restore(self._folder, pathlib.Path(file))

    @operation
    def clear(self) -> None:
        """Drop all pages and start points. Configuration and curation stay."""
        with self._crawl_db() as db:
            admin.lifecycle.clear(db)

    @operation
    def delete(self) -> list[str]:
        """Delete the index with its configuration, and return any warnings."""
        self.close()
        return admin.lifecycle.delete(self._folder)
