"""Measures records beside as many pages, and beside Meilisearch."""

import json
import random
import shutil
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from html import escape
from pathlib import Path

import lxml.html
import requests

from searchkit import Index
from searchkit.search.evaluation import read_judged
from tests.bench import peers, sites
from tests.bench.ours import QUERIES, Installation, means
from tests.bench.static import mrr
from tests.bench.timing import Cost, Row
from tests.support.kit import BASE, free_port, is_listening, wait_until

COUNT, LETTERS = 100_000, 900


def _rows(place):
    headings, paragraphs = sites.texts_of([sites.unpacked(own, place) for own in ("java", "rust")])
    rng = random.Random(1)
    for number in range(COUNT):
        text = " ".join(rng.choices(paragraphs, k=8))[:LETTERS].rpartition(" ")[0]
        fields = {"brand": f"b{number % 200}", "tag": f"t{number % 7}", "price": number % 999}
        text = lxml.html.fromstring(f"<p>item{number} {text}").text_content()
        yield {"id": number, "name": rng.choice(headings), "description": text, **fields}


def _written(place):
    """Return a file of records of 1 kB, and a folder with each as a page."""
    file, folder = place / "records.jsonl", place / "records"
    if not file.exists():
        with open(place / "records.tmp", "w") as draft:
            for row in _rows(place):
                draft.write(json.dumps(row) + "\n")
                named = ("brand", "tag", "price")
                fields = (f'<meta name="searchkit:{own}" content="{row[own]}">' for own in named)
                page = folder / f"{row['id'] // 500}/{row['id']}.html"
                page.parent.mkdir(parents=True, exist_ok=True)
                head = f"<title>{row['name']}</title>{''.join(fields)}"
                page.write_text(f"{head}<main><p>{escape(row['description'])}", "utf-8-sig")
        Path(draft.name).rename(file)
    return file, folder


def million(kit):
    """Yield what each run of a large table costs. A third of its rows are closed."""
    file = kit.place / "million.csv"
    paragraphs = [f"Kettle {number} boils water in {number % 9} minutes." for number in range(999)]
    for run, markup in (("first load", 0), ("unchanged", 0), ("all changed", 1)):
        with open(file, "w") as rows:
            rows.write("id,name,description,price,readers,status\n")
            for at in range(1_000_000):
                readers = "" if at % 3 else f"@group{at % 50}"
                state = "published" if at % 10 else "draft"
                price = at % 999 + markup
                rows.write(f"{at},Item {at},{paragraphs[at % 999]},{price},{readers},{state}\n")
        yield run, kit.run("records", file, "--url", BASE + "catalogue/products/item-{id}")


class Meilisearch:
    def __init__(self, url, process):
        self.url, self.process, self.session = url, process, requests.Session()

    def _finish(self, reply):
        def status():
            task = self.session.get(f"{self.url}/tasks/{reply.json()['taskUid']}").json()
            return task["status"] if task["status"] in ("succeeded", "failed") else None

        assert wait_until(status, 3_600) == "succeeded"

    def load(self, name, body):
        started, index = time.perf_counter(), f"{self.url}/indexes/{name}"
        settings = {"filterableAttributes": ["brand", "tag"]}
        self._finish(self.session.patch(index + "/settings", json=settings))
        headers = {"Content-Type": "application/x-ndjson"}
        self._finish(self.session.post(index + "/documents?primaryKey=id", body, headers=headers))
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
        return Cost(time.perf_counter() - started, peak)

    def search(self, name, query, **options):
        asked = {"q": query, "limit": 10, "attributesToCrop": ["description"], **options}
        return self.session.post(f"{self.url}/indexes/{name}/search", json=asked).json()["hits"]


@contextmanager
def _meilisearch(work):
    if not shutil.which("meilisearch"):
        raise SystemExit("this part needs `meilisearch`, which conda-forge has")
    port = free_port()
    options = ["--no-analytics", "--http-addr", f"127.0.0.1:{port}", "--log-level", "OFF"]
    options += ["--http-payload-size-limit", "1000000000"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        ["meilisearch", *options], cwd=peers.emptied(work / "meili"), **quiet
    ) as process:
        try:
            wait_until(lambda: is_listening(port))
            yield Meilisearch(f"http://127.0.0.1:{port}", process)
        finally:
            process.terminate()


def _timed(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return Cost(time.perf_counter() - started)


def at_size(place, work):
    file, folder = _written(place)
    kit = Installation(work / "records")
    pages = kit.first_crawl(folder)
    kit.clear()
    load = partial(kit.run, "records", "--url", BASE + "p/{id}", "--name", "made")
    ours, edited = load(file), work / "edited.jsonl"
    edited.write_text(
        file.read_text().replace('"description": "item9', '"description": "new item9', 10)
    )
    again = load(edited)
    yield Row("Index 100,000 records of 1 kB", "s", ours.seconds, "as many pages", pages.seconds, 1)
    yield Row("Its largest process", "MB", ours.megabytes, "the limit", 300, 1)
    yield Row("The same with ten changed", "s", again.seconds, "the first run", ours.seconds)
    with _meilisearch(work) as meili:
        theirs = meili.load("made", file.read_bytes())
        yield Row("Index them", "s", ours.seconds, "Meilisearch", theirs.seconds)
        yield Row("", "MB", ours.megabytes, "Meilisearch", theirs.megabytes)
        with kit.searchd() as ask:
            times = means(
                [query for query in QUERIES if query.replace(" ", "").isalpha()],
                ours=partial(ask, must_find=False, format="json", facet="brand\ntag"),
                theirs=partial(_timed, meili.search, "made", facets=["brand", "tag"]),
            )
        yield Row("Search them with two facets", "ms", times[0], "Meilisearch", times[1])


def quality(name, site, judged_file, work):
    """Each page becomes a row of its title and its paragraphs."""
    judged, paths, rows = read_judged(str(judged_file)), sorted(site.rglob("*.html")), []
    for number, tree in enumerate(map(lxml.html.parse, paths)):
        text = "\n\n".join(own.text_content() for own in tree.iter("p"))
        rows.append({"id": number, "name": tree.findtext(".//title"), "description": text})

    def path_of(number):
        return f"/{paths[int(number)].relative_to(site)}"

    with Index(peers.emptied(work / "rows")) as index, _meilisearch(work) as meili:
        index.records(rows, url=BASE + "{id}")
        meili.load(name, "\n".join(map(json.dumps, rows)).encode())
        ours = mrr(
            judged,
            lambda query: [path_of(own.url[len(BASE) :]) for own in index.search(query).results],
        )
        theirs = mrr(
            judged, lambda query: [path_of(own["id"]) for own in meili.search(name, query)]
        )
    for kind, score in ours.items():
        yield Row(f"MRR@10, `{name}` {kind}, as records", "", score, "Meilisearch", theirs[kind])
