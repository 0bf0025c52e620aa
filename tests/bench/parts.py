"""Defines the parts of the benchmark."""

import shutil
from functools import partial
from statistics import median

from tests.bench import backends, features, peers, records, sites, sizes, static
from tests.bench.ours import CGI_PYTHON, QUERIES, SEARCH_ROUNDS, Installation, means
from tests.bench.timing import Row, in_turn, megabytes, percentile, timed


class Bench:
    """The benchmark. Each public method is one part, and yields the rows of its table."""

    def __init__(self, work, rounds, judged=None, only=()):
        self.work = work
        self.rounds = rounds
        self.sites = work / "sites"
        self.judged, self.only = judged, only
        self.java = self.large = None

    def crawl(self):
        kit = Installation(self.work / "crawl")
        totals = dict.fromkeys(("ours", "again", "htdig", "scrapy"), 0)
        for name in ("python", "postgres"):
            with peers.served(sites.unpacked(name, self.sites), self.work) as url:
                costs = in_turn(
                    self.rounds,
                    ours=partial(kit.first_crawl, url),
                    again=partial(kit.run, "crawl"),
                    htdig=partial(peers.htdig, url, self.work),
                    scrapy=partial(peers.scrapy, url, self.work),
                )
            totals = {who: total + costs[who].seconds for who, total in totals.items()}
        ours, work = totals["ours"], "Crawl and index `python` and `postgres` over HTTP"
        yield Row(work, "s", ours, "ht://Dig", totals["htdig"], 0.33)
        yield Row("", "s", ours, "Scrapy, with no index", totals["scrapy"])
        yield Row("Recrawl them, unchanged", "s", totals["again"], "the first crawl", ours, 0.33)

    def _copy_of_java(self):
        site = self.work / "java"
        shutil.rmtree(site, ignore_errors=True)
        return shutil.copytree(sites.unpacked("java", self.sites), site)

    def folder(self):
        site, kit = self._copy_of_java(), Installation(self.work / "folder")
        costs = in_turn(
            self.rounds,
            ours=partial(kit.first_crawl, site),
            pagefind=partial(peers.pagefind, site, self.work),
            omindex=partial(peers.omindex, site, self.work),
        )
        self.java = kit
        ours, pagefind, omindex = costs.values()
        yield Row("Index the `java` folder", "s", ours.seconds, "Pagefind", pagefind.seconds, 0.67)
        yield Row("", "s", ours.seconds, "omindex", omindex.seconds)
        yield Row("Its largest process", "MB", ours.megabytes, "the limit", 300, 1)
        yield Row("", "MB", ours.megabytes, "Pagefind", pagefind.megabytes)
        yield Row("", "MB", ours.megabytes, "omindex", omindex.megabytes)
        size, compacted = megabytes(kit.index / "search.db"), peers.compact_omega(self.work)
        yield Row("Its search.db, with cached copies", "MB", size, "the limit", 100, 1)
        yield Row("", "MB", size, "Omega, with none", megabytes(self.work / "omega"))
        yield Row("", "MB", size, "Omega, compacted", megabytes(compacted))

        def change_and_crawl():
            page = site / "java.base/java/util/Stack.html"
            page.write_text(page.read_text().replace("</main>", "<p>One more line.</main>"))
            return kit.run("crawl")

        (changed,) = in_turn(3, changed=change_and_crawl).values()
        work = "Find and publish one changed page"
        yield Row(work, "s", changed.seconds, "the whole folder", ours.seconds, 0.1)

    def _crawled(self, name, site):
        kit = Installation(self.work / name)
        kit.first_crawl(site)
        return kit

    def _java(self):
        self.java = self.java or self._crawled("folder", sites.unpacked("java", self.sites))
        return self.java

    def _large(self):
        self.large = self.large or self._crawled("large", sites.made(100_000, self.sites))
        return self.large

    def search(self):
        if not (self.work / "omega.conf").exists():
            peers.omindex(sites.unpacked("java", self.sites), self.work)
            peers.compact_omega(self.work)

        def bare_python(flags, _query):
            return timed(CGI_PYTHON, flags, "import sqlite3", environment={})

        with self._java().searchd() as ask:
            resident, omega, cgi, forwarded, bare, barest = means(
                resident=ask,
                omega=lambda query: peers.omega(query, self.work),
                cgi=self.java.cgi,
                forwarded=partial(self.java.cgi, name="forward.cgi"),
                bare=partial(bare_python, "-Ic"),
                barest=partial(bare_python, "-ISc"),
            )
        yield Row("Search `java` through searchd", "ms", resident, "Omega's CGI", omega, 1)
        yield Row("The same as CGI", "ms", cgi, "`import sqlite3`", bare, 3)
        yield Row("", "ms", cgi, "the same with `-S`, as ours starts", barest)
        yield Row("", "ms", cgi, "Omega's CGI", omega)
        yield Row("CGI that forwards to searchd", "ms", forwarded, "`import sqlite3`", bare, 2)
        yield from features.as_one_types(self.java)
        yield features.push(self.java, self.rounds)

    def _judged_sites(self):
        """Yield each site's name and folder, and its judged queries if there are any."""
        files = {path.stem: path for path in self.judged.glob("*.tsv")} if self.judged else {}
        own = [name for name in files if (self.sites / name).is_dir()]
        for name in self.only or dict.fromkeys(["python", "postgres", *sorted(own), "java"]):
            yield name, sites.unpacked(name, self.sites), files.get(name)

    def static(self):
        for name, site, judged in self._judged_sites():
            yield from static.beside_pagefind(name, site, judged, self.work, self.rounds)

    def static_growth(self):
        java, large = sites.unpacked("java", self.sites), sites.made(100_000, self.sites)
        yield from static.growth(java, large, self.work)

    def records(self):
        yield from records.at_size(self.sites, self.work)
        for name, site, judged in self._judged_sites():
            yield from records.quality(name, site, judged, self.work) if name == "shop" else ()

    def meaning(self):
        from tests.bench import meaning  # needs the extra

        site = sites.unpacked("postgres", self.sites)
        kit = self._crawled("meaning", site)
        yield from meaning.embedded(kit, self._crawled("words", site))
        yield meaning.at_size("`java`", self._java(), kit)
        yield meaning.at_size("100,000 made pages", self._large(), kit)

    def long(self):
        site = sites.unpacked("postgres", self.sites)
        longer = shutil.copytree(site, peers.emptied(self.work / "longer") / "site")
        _, paragraphs = sites.texts_of([site])
        for number in range(3):
            body = sizes.long_page(paragraphs[number:], 10_000_000)
            (longer / f"long{number}.html").write_text(f"<title>Notes</title>{body}", "utf-8-sig")
        kits = self._crawled("plain", site), self._crawled("long", longer)
        with kits[0].searchd() as plain, kits[1].searchd() as long:
            before, after = means(
                plain=partial(plain, must_find=False), long=partial(long, must_find=False)
            )
        yield Row("Search `postgres` with three 10 MB pages", "ms", after, "without", before, 1.2)

    def growth(self):
        """Compare 100,000 pages with 10,000, in one round only: this is the longest part."""
        kits = [Installation(self.work / name) for name in ("small", "large")]
        made = (sites.made(count, self.sites) for count in (10_000, 100_000))
        small, large = (kit.first_crawl(site) for kit, site in zip(kits, made, strict=True))
        self.large = kits[1]
        yield Row("Index 100,000 made pages", "s", large.seconds, "10,000", small.seconds, 12)
        yield Row("Its largest process", "MB", large.megabytes, "10,000", small.megabytes, 2)
        with kits[0].searchd() as ask_small, kits[1].searchd() as ask_large:
            pairs = [
                (ask_small(query).seconds * 1000, ask_large(query).seconds * 1000)
                for query in QUERIES * SEARCH_ROUNDS
            ]
        quick, slow = zip(*pairs, strict=True)
        work = "Search them, 95th percentile"
        yield Row(work, "ms", percentile(slow, 0.95), "10,000", percentile(quick, 0.95), 3)
        yield Row("The median", "ms", median(slow), "10,000", median(quick))
        yield from features.facets(self.large)
        yield features.access(self.large)
        yield from sizes.many_clauses(*kits, self.rounds)
        few_pages, many_pages = sites.made(1_000, self.sites), sites.made(100_000, self.sites)
        few = self._crawled("few", few_pages)
        yield sizes.one_change((few, few_pages), (self.large, many_pages), self.rounds)
        yield features.push_at_size(few, self.large, self.rounds)

    def million(self):
        kit = Installation(self.work / "million")
        cost = kit.first_crawl(sites.made(1_000_000, self.sites, sections=1, links=3))
        with kit.searchd() as ask:
            took = [ask(query).seconds * 1000 for query in QUERIES * SEARCH_ROUNDS]
        print(
            f"\nA million made pages: {cost.seconds:,.0f} s, {cost.megabytes:,.0f} MB in the "
            f"largest process, {megabytes(kit.index / 'search.db'):,.0f} MB of search.db. "
            f"Searches: median {median(took):.0f} ms, "
            f"95th percentile {percentile(took, 0.95):.0f} ms"
        )
        kit.clear()
        for run, cost in records.million(kit):
            print(f"A million rows, {run}: {cost.seconds:,.0f} s, {cost.megabytes:,.0f} MB")
        return []

    def sizes(self):
        _, paragraphs = sites.texts_of([sites.unpacked("java", self.sites)])
        yield from sizes.pages(self.work, paragraphs, self.rounds)
        yield from sizes.queries(self._java(), paragraphs, SEARCH_ROUNDS)

    def opensearch(self):
        with backends.node() as url:
            yield from backends.compared("`java`", self._java(), url, self.rounds)
            yield from backends.compared("100,000 made pages", self._large(), url, 1)
