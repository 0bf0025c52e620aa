"""Times inputs at the limits, each beside one of a tenth its size."""

import re
import time
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path

from searchkit.index.pause import pause
from searchkit.layout import IndexFolder
from tests.bench import sites
from tests.bench.ours import Installation
from tests.bench.peers import emptied
from tests.bench.timing import Row, in_turn

GOAL = 12


def long_page(paragraphs, size):
    parts, room = [], size - 2_000
    for number, text in enumerate(cycle(paragraphs)):
        parts.append(f"<h2 id=s{number}>Part {number}</h2><p>{text}")
        if (room := room - len(parts[-1].encode())) < 0:
            return "".join(parts)


def _page_of_links(count):
    return "".join(f'<li><a href="https://other.test/{n}">Page {n}</a>' for n in range(count))


def _crawl_of(kit, folder, body):
    (emptied(folder) / "index.html").write_text("<title>A page</title>" + body, "utf-8-sig")
    return partial(kit.first_crawl, folder)


def pages(work, paragraphs, rounds):
    """Yield the rows for huge pages. Start-up time, measured on a one-word page, is subtracted."""
    kit = Installation(work / "sizes")
    for name, make, size in (
        ("Crawl and index a page of 16 MiB", partial(long_page, paragraphs), 16 << 20),
        ("A page with 100,000 links", _page_of_links, 100_000),
    ):
        bodies = {"whole": make(size), "tenth": make(size // 10), "start": "word"}
        crawls = {key: _crawl_of(kit, kit.place / key, body) for key, body in bodies.items()}
        whole, tenth, start = (cost.seconds for cost in in_turn(rounds, **crawls).values())
        yield Row(name, "s", whole - start, "a tenth of it", tenth - start, GOAL)


def queries(kit, paragraphs, rounds):
    words = dict.fromkeys(
        word for text in paragraphs[::50] for word in text.split() if sites.is_plain(word)
    )
    with kit.searchd() as ask:
        asks = {str(count): partial(ask, " ".join(islice(words, count))) for count in (256, 26)}
        whole, tenth = (cost.seconds * 1000 for cost in in_turn(rounds, **asks).values())
    yield Row("A query of 256 words on `java`", "ms", whole, "a tenth of it", tenth, GOAL)


def _peak_of_workers(server):
    workers = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
    reports = (Path(f"/proc/{each}/status").read_text() for each in workers)
    return max(int(re.search(r"VmHWM:\s+(\d+)", each)[1]) for each in reports) * 1024 / 1e6


def many_clauses(small, large, rounds):
    """Yield the rows for the longest queries, on an index and on one of ten times its size."""
    starts = map("".join, product("bcdfghlmnprstvw", "aeiou", "lnrs"))
    asked = {
        "255 `after:` filters": " ".join(["class", *(f"after:{1700 + n}" for n in range(255))]),
        "256 prefixes": " ".join(each + "*" for each in islice(starts, 256)),
    }
    for name, query in asked.items():
        with small.searchd() as ask_small, large.searchd() as ask_large:
            costs = in_turn(rounds, a=partial(ask_small, query), b=partial(ask_large, query))
            peak = _peak_of_workers(large.server)
        yield Row(name, "ms", costs["b"].seconds * 1000, "10,000", costs["a"].seconds * 1000, 10)
        yield Row("Its largest worker", "MB", peak, "the limit", 150, 1)


def one_change(small, large, rounds):
    """Return the row for publishing one changed page. Each of the two is a kit and its site."""

    def publish(kit, site):
        page = site / "0" / "7.html"
        text = page.read_bytes()
        pause(IndexFolder(str(kit.data)), "")  # so that the crawl leaves publishing to `index`
        try:
            page.write_bytes(text + f"<p>Changed at {time.time()}".encode())
            kit.run("crawl")
        finally:
            page.write_bytes(text)
        return kit.run("index")

    few, many = in_turn(rounds, a=partial(publish, *small), b=partial(publish, *large)).values()
    return Row("Publish one changed page", "s", many.seconds, "1,000", few.seconds, 1.5)
