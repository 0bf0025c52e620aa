"""Times the same pages on SQLite and on one node of OpenSearch, which shares the machine."""

import shutil
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import mean

import requests

from tests.bench.ours import QUERIES, SEARCH_ROUNDS, Installation
from tests.bench.timing import Row, in_turn, megabytes, percentile
from tests.support import opensearch

JAVA_OPTIONS = "-Xms2g -Xmx2g"
WARMING_ROUNDS = 15  # Java compiles what has run often


@contextmanager
def node():
    with tempfile.TemporaryDirectory(prefix="searchkit-") as place:
        Path(place).chmod(0o755)
        with opensearch.running(Path(place), 1, JAVA_OPTIONS) as nodes:
            yield nodes[0].url


def compared(name, local, url, rounds):
    """Yield the rows that compare the backends. `local` is an Installation that has crawled."""
    alias = local.place.name
    moved = Installation(local.place.with_name(alias + "-opensearch"))
    shutil.copy(local.index / "crawl.db", moved.index)
    (moved.index / "storage.cnf").write_text(f"Backend opensearch {url}\nAlias {alias}\n")
    kits = {"moved": moved, "local": local}
    builds = {key: partial(kit.run, "index", "--rebuild") for key, kit in kits.items()}
    there, here = in_turn(rounds, **builds).values()
    yield Row(
        f"`index --rebuild` of {name} on OpenSearch", "s", there.seconds, "SQLite", here.seconds
    )
    yield Row("Its largest process, but for Java", "MB", there.megabytes, "SQLite", here.megabytes)
    requests.post(f"{url}/{alias}/_flush", timeout=600).raise_for_status()
    stats = requests.get(f"{url}/{alias}/_stats/store", timeout=60).json()
    size = stats["_all"]["primaries"]["store"]["size_in_bytes"] / 1e6
    yield Row("Its size", "MB", size, "SQLite", megabytes(local.index / "search.db"))

    with moved.searchd() as ask_moved, local.searchd() as ask_local:
        for query in QUERIES * WARMING_ROUNDS:
            ask_moved(query)
        pairs = [
            (ask_moved(query).seconds * 1000, ask_local(query).seconds * 1000)
            for query in QUERIES * SEARCH_ROUNDS
        ]
    there, here = zip(*pairs, strict=True)
    yield Row("A search through searchd, mean", "ms", mean(there), "SQLite", mean(here))
    yield Row("95th percentile", "ms", percentile(there, 0.95), "SQLite", percentile(here, 0.95))
    there, here = (mean(kit.cgi(each).seconds for each in QUERIES) * 1000 for kit in kits.values())
    yield Row("A search as CGI, mean", "ms", there, "SQLite", here)
