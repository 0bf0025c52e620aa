"""Keeps the files that are handed over on the disk, until the crawler reads them."""

import pickle
import tempfile
from collections.abc import Iterator, Mapping

from searchkit.extract.format import Original


class Spool(Mapping[str, Original]):
    """Files by address. Of an address that is given twice, the last counts."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._starts: dict[str, int] = {}

    def close(self) -> None:
        self._file.close()

    def add(self, file: Original) -> None:
        self._starts[file.url] = self._file.seek(0, 2)
        pickle.dump(file, self._file)

    def discard(self, url: str) -> None:
        self._starts.pop(url, None)

    def __getitem__(self, url: str) -> Original:
        self._file.seek(self._starts[url])
        file: Original = pickle.load(self._file)
        return file

    def __contains__(self, url: object) -> bool:
        return url in self._starts

    def __iter__(self) -> Iterator[str]:
        return iter(self._starts)

    def __len__(self) -> int:
        return len(self._starts)
