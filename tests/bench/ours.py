"""Runs searchkit for the benchmarks: deployed as on a server, with the response cache off."""

import http.client
import shutil
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import mean
from urllib.parse import urlencode

from tests.bench.peers import emptied
from tests.bench.timing import Cost, in_turn, timed, weighed
from tests.support.kit import BASE, ROOT

QUERIES = Path(__file__).with_name("requests.txt").read_text().splitlines()
SEARCH_ROUNDS = 7
# The one that a web server would use. It must be of the same version as this one.
CGI_PYTHON = shutil.which(f"python3.{sys.version_info.minor}", path="/usr/bin") or sys.executable


def means(queries=QUERIES, rounds=SEARCH_ROUNDS, **ways):
    """Return each way's mean time for a query, in milliseconds."""
    costs = [
        in_turn(rounds, **{name: partial(way, query) for name, way in ways.items()})
        for query in queries
    ]
    return [mean(each[name].seconds for each in costs) * 1000 for name in ways]


class Installation:
    def __init__(self, place):
        self.place = emptied(place)
        self.data = place / "data"
        self.index = self.data / "default"
        self.clear()
        timed(sys.executable, ROOT / "bin" / "deploy", "--bin", place / "bin", "--data", self.data)
        timed(CGI_PYTHON, "-IS", place / "bin" / "deploy", "--cgi", place / "cgi")
        (place / "cgi" / "forward.cgi").symlink_to("search.cgi")

    def clear(self):
        (emptied(self.index) / "searchd.cnf").write_text("CacheFiles 0\n")

    def run(self, name, *arguments):
        return weighed(self.place / "bin" / name, "-q", *arguments)

    def first_crawl(self, start):
        self.clear()
        return self.run("crawl", start, *(() if isinstance(start, str) else ("--base-url", BASE)))

    def cgi(self, query, name="search.cgi"):
        variables = {
            "GATEWAY_INTERFACE": "CGI/1.1",
            "REQUEST_METHOD": "GET",
            "QUERY_STRING": urlencode({"q": query}),
        }
        return timed(CGI_PYTHON, "-IS", self.place / "cgi" / name, environment=variables)

    @contextmanager
    def searchd(self):
        """Yield a function that times one results page, over a kept connection.

        Meanwhile forward.cgi forwards to the same server, facets.cgi shows facets, and
        `self.server` is its process.
        """
        command = [self.place / "bin" / "searchd", "--allow-root", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            address = server.stdout.readline().split("/")[2]
            self.server = server
            (self.data / "frontend").mkdir(exist_ok=True)
            plain = "Facets none\n"
            front_ends = {"search": plain, "forward": f"{plain}Searchd {address}\n", "facets": ""}
            for name, text in front_ends.items():
                (self.data / "frontend" / f"{name}.cnf").write_text(text)
            try:
                with closing(http.client.HTTPConnection(address)) as connection:
                    yield partial(_ask, connection)
            finally:
                server.terminate()


def _ask(connection, query, must_find=True, program="search.cgi", **options):
    started = time.perf_counter()
    connection.request("GET", f"/{program}?" + urlencode({"q": query, **options}))
    reply = connection.getresponse()
    if (b"<mark" not in reply.read() and must_find) or reply.status != 200:
        raise SystemExit(f"searchd found nothing for {query!r} (HTTP {reply.status})")
    return Cost(time.perf_counter() - started)
