"""Operations on a whole index: making, checking, backing up and deleting it."""

from __future__ import annotations

import os
import pathlib
from typing import TYPE_CHECKING

from searchkit.library.base import IndexBase, Path, operation

if TYPE_CHECKING:
    from searchkit.admin.backup.restoring import Restoration
    from searchkit.admin.damage import FileCheck
    from searchkit.admin.health import Health


class Maintaining(IndexBase):
    def exists(self) -> bool:
        """Return True if there is such an index."""
        return self._folder.exists()

    @operation
    def create(self) -> None:
        """Make an empty index with sample configuration. A crawl makes one by itself."""
        from searchkit.admin import lifecycle

        lifecycle.create(self._folder)

    @operation
    def status(self) -> Health:
        """Check the index, and mend what can be mended, as the command `status` does."""
        from searchkit.admin import health
        from searchkit.web.checking import front_end_mistakes

        return health.examine(self._folder, front_end_mistakes(self._folder))

    @operation
    def check(self) -> list[FileCheck]:
        """Read each database whole, and tell whether it is sound."""
        from searchkit.admin import damage

        return damage.check_files(self._folder)

    @operation
    def compact(self) -> int:
        """Give unused space back to the disk, and return how many bytes that was."""
        from searchkit.admin import lifecycle

        with self._crawl_db() as db:
            return lifecycle.compact(db)

    @operation
    def back_up(self, file: Path) -> None:
        """Write a backup. That is safe during a crawl."""
        from searchkit.admin.backup import archive

        with self._crawl_db() as db:
            archive.back_up(db, pathlib.Path(os.path.abspath(file)))

    @operation
    def restore(self, file: Path) -> Restoration:
        """Replace the index with a backup, and publish it."""
        from searchkit.admin.backup import restoring

        return restoring.restore(self._folder, pathlib.Path(file))

    @operation
    def clear(self) -> None:
        """Drop all pages and start points. Configuration and curation stay."""
        from searchkit.admin import lifecycle

        with self._crawl_db() as db:
            lifecycle.clear(db)

    @operation
    def delete(self) -> list[str]:
        """Delete the index with its configuration, and return any warnings."""
        from searchkit.admin import lifecycle

        self.close()
        return lifecycle.delete(self._folder)
