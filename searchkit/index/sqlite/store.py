"""Administers the published files: the SQLite backend's `IndexStore`."""

import os
from collections.abc import Sequence
from pathlib import Path

from searchkit.errors import Error, IndexUnavailable, OlderFormat
from searchkit.index.overlay import Removal
from searchkit.index.pause import pause, paused_at
from searchkit.index.sqlite import generations
from searchkit.index.sqlite.reader import SqliteReader
from searchkit.layout import IndexFolder
from searchkit.storage import formats


class SqliteStore:
    backend, name, publisher = "sqlite", "search.db", ""

    def __init__(self, folder: IndexFolder) -> None:
        self.folder = folder

    def fault(self, quickly: bool = False) -> str:
        try:
            with SqliteReader(self.folder):
                return "" if generations.is_intact(self.folder, quickly) else "damaged"
        except formats.NewerFormat:
            raise
        except OlderFormat:
            return "outdated"
        except IndexUnavailable:
            return "damaged" if os.path.exists(self.folder.search_db) else "missing"

    def check_is_own(self) -> None:
        """Do nothing: no other folder can have published here."""

    def roll_back(self) -> None:
        live = generations.live_file(self.folder)
        earlier = generations.numbered(self.folder)
        if live in earlier:
            earlier = [
                path
                for path in earlier
                if generations.number_of(path) < generations.number_of(live)
            ]
        if not (earlier and generations.is_readable(earlier[-1])):
            raise Error(
                f"index '{self.folder.name}' has no earlier generation",
                "`index --rebuild` makes a new one",
            )
        pause(self.folder, earlier[-1].name)
        generations.point_at(self.folder, earlier[-1])

    def relink_paused(self) -> None:
        """Point search.db again at the generation that was rolled back to.

        Publishing anew would bring back what the operator rolled back from.
        """
        generation = Path(self.folder.generations, paused_at(self.folder))
        if not all(
            file.is_file() and generations.checksum(file) in file.name
            for file in generations.files_of(self.folder, generation)
        ):
            raise Error(
                "the index that was rolled back to is damaged", "`index` publishes the newest pages"
            )
        generations.point_at(self.folder, generation)

    def erase(self, removals: Sequence[Removal]) -> bool:
        from searchkit.index.sqlite.erasing import erase  # which loads all that writing needs

        return erase(self.folder, removals)

    def drop_earlier(self) -> None:
        for path in set(generations.numbered(self.folder)) - set(
            generations.files_of(self.folder, generations.live_file(self.folder))
        ):
            path.unlink()

    def delete(self) -> None:
        """Do nothing: this backend stores nothing outside the index's folder."""

    def show_overlay(self) -> bool:
        return False
