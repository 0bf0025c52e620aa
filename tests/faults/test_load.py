"""Tests that concurrent clients each see one whole generation while new ones are published."""

import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.faults import amount
from tests.support.site import page, word

CLIENTS = 32
PAGES = 30


def publish(kit, edition):
    """Publish an edition. Every page names it, and it has one page more than the last."""
    texts = (f"otter edition{edition}x {word(n)}" for n in range(PAGES + edition))
    kit.write({f"{n}.html": page(f"<p>{text}") for n, text in enumerate(texts)})
    kit.run("crawl", kit.files, "--force")


def edition_of(answer):
    (edition,) = {re.search(r"edition(\d+)x", hit["snippet"])[1] for hit in answer["results"]}
    assert answer["total"] == PAGES + int(edition)
    return int(edition)


def over_http(url):
    def client():
        session = requests.Session()
        return lambda **options: session.get(url, params=options, timeout=120).json()

    return client


@pytest.mark.parametrize("server", ["searchd", "cgi"])
def test_many_clients_through_publishes_see_whole_editions(kit, server):
    publish(kit, 0)
    client = over_http(kit.searchd()) if server == "searchd" else lambda: as_cgi
    published, stop = [0], threading.Event()

    def as_cgi(**options):
        return kit.cgi(**options).json()

    def visit(seed):
        rng, ask, count = random.Random(seed), client(), 0
        while not stop.is_set():
            oldest = published[-1]
            # Half of the queries can come from the response cache, and half never repeat.
            query = rng.choice(["otter", f"otter -{word(1000 + seed * 10**6 + count)}"])
            assert edition_of(ask(q=query, format="json")) >= oldest
            count += 1
            stop.wait(amount(0.5, 0))
        return count

    started = time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as pool:
        visits = [pool.submit(visit, seed) for seed in range(CLIENTS)]
        try:
            while len(published) <= amount(2, 5) or time.monotonic() - started < amount(0, 60):
                publish(kit, len(published))
                published.append(len(published))
        finally:
            stop.set()
    counts = [each.result() for each in visits]
    assert all(counts)
    rate = sum(counts) / (time.monotonic() - started)
    print(f"{server}: {rate:.0f} requests a second, through {published[-1]} publishes")
