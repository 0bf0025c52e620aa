"""Keeps a model's vectors from one build of a site to the next, by a hash of their texts."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from searchkit.storage import files
from searchkit.store.embedding.arrays import Bytes, Matrix, as_stored, stacked, unit
from searchkit.store.embedding.model import Model
from searchkit.store.embedding.texts import digest_of

KEPT_DAYS = 30  # since a vector was last used
AT_ONCE = 512  # texts, which is all that a kill can cost
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS vectors (digest BLOB NOT NULL UNIQUE, day INTEGER, vector BLOB);
"""

Progress = Callable[[int, int], None]
Lookup = Callable[[bytes], bytes]  # gives the vector of a passage's digest, or nothing


class VectorCache:
    def __init__(self, connection: sqlite3.Connection, model: Model, elsewhere: Lookup) -> None:
        self._connection, self.model, self._elsewhere = connection, model, elsewhere
        self.today = int(time.time() // 86_400)
        self.embedded = set[str]()  # the passages and headings that it lacked

    def passages(self, texts: Sequence[str], progress: Progress) -> Bytes:
        found = {text: self._elsewhere(digest_of(text)) for text in texts}
        lacking = [text for text, vector in found.items() if not vector]
        found |= self._vectors("passage ", lacking, self._embed_passages, progress)
        return stacked([found[text] for text in texts], self.model.width)

    def _embed_passages(self, texts: Sequence[str]) -> Matrix:
        self.embedded.update(texts)
        return self.model.passages(texts)

    def queries(self, texts: Sequence[str]) -> Matrix:
        found = self._vectors("query ", texts, self.model.queries, lambda *_: None)
        return unit(stacked([found[text] for text in texts], self.model.width))

    def _vectors(
        self,
        kind: str,
        texts: Sequence[str],
        embed: Callable[[Sequence[str]], Matrix],
        progress: Progress,
    ) -> dict[str, bytes]:
        found, connection = dict[str, bytes](), self._connection
        for at in range(0, len(texts), AT_ONCE):
            digests = {text: digest_of(kind + text) for text in texts[at : at + AT_ONCE]}
            for text, digest in digests.items():
                query = "SELECT vector FROM vectors WHERE digest = ?"
                found.update((text, row[0]) for row in connection.execute(query, [digest]))
            if new := [text for text in digests if text not in found]:
                found.update(zip(new, as_stored(embed(new)), strict=True))
            with connection:
                connection.executemany(
                    "INSERT INTO vectors VALUES (?1, ?2, ?3)"
                    " ON CONFLICT (digest) DO UPDATE SET day = ?2 WHERE day != ?2",
                    ((digest, self.today, found[text]) for text, digest in digests.items()),
                )
            progress(min(at + AT_ONCE, len(texts)), len(texts))
        return found


@contextmanager
def opened(folder: Path, model: Model, elsewhere: Lookup) -> Iterator[VectorCache]:
    """Builds that share a folder take turns. A damaged file is begun anew."""
    path = folder / f"vectors-{Path(model.folder).name}.db"
    with files.locked(folder.resolve(), wait=True):
        if not _is_sound(path):
            path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(_SCHEMA)
            yield (cache := VectorCache(connection, model, elsewhere))
            with connection:
                connection.execute("DELETE FROM vectors WHERE day < ?", [cache.today - KEPT_DAYS])


def _is_sound(path: Path) -> bool:
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as connection:
        return bool(connection.execute("PRAGMA quick_check").fetchone()[0] == "ok")
    return False
