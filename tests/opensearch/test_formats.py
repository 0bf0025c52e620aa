"""What a release has published to a cluster is whole after the first command, which rebuilds it.

A sample is an index's folder, with the requests that its release sent to the cluster. Before a new
format is released, add its sample: `python -m tests.opensearch.test_formats NUMBER`.
"""

import json
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
import requests

from searchkit.storage import formats
from tests.opensearch.relay import Call, Relay
from tests.storage.test_formats import PAGES, unpack
from tests.support import opensearch
from tests.support.kit import Kit
from tests.support.site import Site

pytestmark = pytest.mark.opensearch
SAMPLES = Path(__file__).with_name("formats")


def make_sample(number):
    with tempfile.TemporaryDirectory() as home:
        Path(home).chmod(0o755)
        kit, site = Kit(home), Site(PAGES)
        with (
            opensearch.running(Path(home, "cluster")) as (node,),
            closing(Relay(node.url)) as relay,
        ):
            opensearch.choose(kit, relay.url, f"sample{number}", "Publisher sample")
            kit.run("crawl", site.url)
            kit.run("remove", "--block", site.url + "blocked")
            kit.run("remove", site.url + "removed")
            kit.run("change_bonus", site.url + "report.pdf", 900)
            kit.run("pin", "haus", site.url + "otter")
        changing = (c for c in relay.calls if c.method != "GET" and "search" not in c.path)
        calls = [
            [c.method, c.path, c.headers.get("content-type"), c.body.decode()] for c in changing
        ]
        (kit.home / "calls.json").write_text(json.dumps(calls))
        with tarfile.open(SAMPLES / f"{number}.tar.xz", "w:xz") as archive:
            archive.add(kit.index, "data/default")
            archive.add(kit.home / "calls.json", "calls.json")


def check_whole(kit):
    assert kit.found("river") == ["/report.pdf", "/otter"]
    assert kit.found("haus") == ["/otter", "/de"]
    assert kit.found("secret") == []
    assert kit.found("filetype:pdf") == ["/report.pdf"]
    assert kit.json("search", "rivre")["suggestion"] == "river"
    assert kit.json("search", '"river fish"')["results"][0]["section"]["title"] == "Food"


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_published_index_answers_and_is_converted(kit, cluster, sample):
    unpack(sample, kit)
    for method, path, kind, body in json.loads((kit.home / "calls.json").read_text()):
        Call(cluster, method, path, {"content-type": kind} if kind else {}, body.encode()).forward()
    number = int(sample.name.partition(".")[0])
    opensearch.choose(kit, cluster, f"sample{number}", "Publisher sample")
    is_older = number < formats.CLUSTER
    assert kit.cgi(q="river").status == (503 if is_older else 200)
    assert ("being built anew" in kit.run("search", "river").stderr) == is_older
    check_whole(kit)
    kit.run("index")
    check_whole(kit)
    requests.delete(f"{cluster}/sample{number}*", timeout=60).raise_for_status()


def test_the_newest_format_has_a_sample():
    assert (SAMPLES / f"{formats.CLUSTER}.tar.xz").exists()


if __name__ == "__main__":
    make_sample(sys.argv[1])
