"""Chooses one of a workbook's sheets, or of a database's tables."""

from dataclasses import dataclass

from searchkit.errors import UsageError


@dataclass
class TableChoice:
    wanted: str = ""  # by --table
    name: str = ""  # of the one that was read last

    def among(self, names: list[str], kind: str) -> str:
        """Return the one that is wanted, else the last one, else the only one."""
        wanted = self.wanted.strip() or (self.name if self.name in names else "")
        found = [name for name in names if name.lower() == wanted.lower() or not wanted]
        if len(found) != 1:
            several = f"the file has {len(names)} {kind}s"
            cure = f"give --table with one of: {', '.join(names[:40]) or 'none'}"
            raise UsageError(f"there is no {kind} {wanted!r}" if wanted else several, cure)
        self.name = found[0]
        return self.name
