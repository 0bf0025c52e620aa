"""Checks, rolls back and prunes the generations in an index's folder."""

import os

from searchkit.errors import IndexUnavailable, OlderFormat
from searchkit.index.sqlite import generations
from searchkit.index.sqlite.reader import SqliteReader
from searchkit.layout import IndexFolder
from searchkit.storage import versions


class SqliteStore:
    """The `IndexStore` of the SQLite backend: see index/interfaces.py."""

    backend, name, publisher = "sqlite", "search.db", ""

    def __init__(self, folder: IndexFolder) -> None:
        self.folder = folder

    def fault(self, quickly: bool = False) -> str:
        try:
            with SqliteReader(self.folder):
                return "" if generations.is_intact(self.folder, quickly) else "damaged"
        except versions.NewerFormat:
            raise
        except OlderFormat:
            return "outdated"
        except IndexUnavailable:
            return "damaged" if os.path.exists(self.folder.search_db) else "missing"

    def check_is_own(self) -> None:
        """Do nothing: no other folder can have published here."""

    def roll_back(self) -> None:
        generations.roll_back(self.folder)

    def relink_paused(self) -> None:
        generations.relink_paused(self.folder)

    def drop_earlier(self) -> None:
        generations.drop_earlier(self.folder)

    def delete(self) -> None:
        """Do nothing: this backend stores nothing outside the index's folder."""

    def show_overlay(self) -> bool:
        return False
