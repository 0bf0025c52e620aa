"""Measures the static search beside Pagefind, in Chromium, on a file server with a delay."""

import random
import shutil
import sys
from collections import defaultdict
from contextlib import contextmanager
from functools import partial
from statistics import mean, median

from searchkit import Index
from searchkit.search.evaluation import read_judged
from tests.bench import peers
from tests.bench.ours import QUERIES
from tests.bench.timing import Row, in_turn, weighed
from tests.support.file_server import serving
from tests.support.kit import BASE, ROOT

DELAY = 0.1
COLD_QUERIES = 15
OURS = """async (query) => {
  const { search } = await import("/searchkit/searchkit.js");
  const { results } = await search(query).catch(() => ({ results: [] }));
  return results.map(({ url }) => new URL(url).pathname);
}"""
PAGEFIND = """async (query) => {
  const { results } = await (await import("/pagefind/pagefind.js")).search(query);
  const pages = await Promise.all(results.slice(0, 10).map((result) => result.data()));
  return pages.map(({ url }) => url);
}"""
TIMED = """async (query) => {
  const start = performance.now();
  await (%s)(query);
  return performance.now() - start;
}"""


def build(site, work):
    output = peers.emptied(work / "static")
    return weighed(sys.executable, ROOT / "bin" / "static", site, "--output", output, "-q")


@contextmanager
def _opened(work):
    """Yield the server of both searches, and what opens a tab with an empty cache."""
    from playwright.sync_api import sync_playwright

    (peers.emptied(work / "blank") / "index.html").write_text('<link rel="icon" href="data:,">')
    folders = {"/searchkit/": work / "static", "/pagefind/": work / "pagefind", "/": work / "blank"}
    with serving(folders) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        @contextmanager
        def tab():
            with browser.new_context() as context:
                server.delay, page = 0, context.new_page()
                page.goto(server.url)
                yield page

        yield server, tab


def _cold(server, tab, script, queries):
    """Return the median kilobytes and milliseconds from an empty cache to ten results."""
    sizes, times = [], []
    for query in queries:
        with tab() as page:
            server.delay, server.sizes = DELAY, []
            times.append(page.evaluate(TIMED % script, query))
            sizes.append(sum(server.sizes) / 1000)
    return median(sizes), median(times)


def mrr(judged, paths_for):
    by_kind = defaultdict(list)
    for one in judged:
        right = {"/" + page.removesuffix("index.html") for page in one.pages}
        found = [path.removesuffix("index.html") in right for path in paths_for(one.query)]
        by_kind[one.kind].append(1 / (found.index(True) + 1) if any(found) else 0)
    return {kind: mean(scores) for kind, scores in by_kind.items()}


def _quality(name, site, judged, work, tab):
    with Index(peers.emptied(work / "served")) as index:
        index.crawl(site, base_url=BASE)
        served = mrr(
            judged,
            lambda query: [own.url[len(BASE) - 1 :] for own in index.search(query).results],
        )
    with tab() as page:
        ours, theirs = (mrr(judged, partial(page.evaluate, own)) for own in (OURS, PAGEFIND))
    for kind, score in ours.items():
        work = f"MRR@10, `{name}` {kind}"
        yield Row(work, "", score, "our server", served[kind], least=served[kind] - 0.03)
        yield Row("", "", score, "Pagefind", theirs[kind], least=theirs[kind])


def beside_pagefind(name, site, judged_file, work, rounds):
    judged = read_judged(str(judged_file)) if judged_file else []
    queries = [one.query for one in judged] or QUERIES
    queries = random.Random(1).sample(queries, COLD_QUERIES) if judged else queries
    ours, theirs = in_turn(
        rounds, ours=partial(build, site, work), theirs=partial(peers.pagefind, site, work)
    ).values()
    yield Row(
        f"Build the static search of `{name}`", "s", ours.seconds, "Pagefind", theirs.seconds, 1
    )
    with _opened(work) as (server, tab):
        (size, time), (their_size, their_time) = (
            _cold(server, tab, script, queries) for script in (OURS, PAGEFIND)
        )
        yield Row("From a cold start to ten results", "kB", size, "Pagefind", their_size, 1)
        yield Row("The same, with 100 ms for each request", "ms", time, "Pagefind", their_time, 1)
        yield from _quality(name, site, judged, work, tab) if judged else ()


def growth(java, large, work):
    sizes = []
    for site in (java, large):
        build(site, work)
        with _opened(work) as (server, tab):
            sizes.append(_cold(server, tab, OURS, QUERIES)[0])
    yield Row("A cold static search of 100,000 made pages", "kB", sizes[1], "`java`", sizes[0], 3)
