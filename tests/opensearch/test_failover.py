"""Tests that indexing and searching survive the death of one node of three."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import requests

from searchkit.index.build.site import BATCH_DOCUMENTS
from tests.opensearch.relay import Relay
from tests.opensearch.test_publishing import otters
from tests.support import opensearch
from tests.support.kit import Kit, wait_until

pytestmark = pytest.mark.opensearch

OLD, NEW = 100, 4 * BATCH_DOCUMENTS


def test_a_node_dies_during_indexing_and_searching(kit, public):
    """The victim manages the cluster, holds shards, and is the node being written to."""
    with opensearch.running(public / "three", 3) as nodes, closing(Kit(kit.home / "web")) as host:
        manager = requests.get(nodes[0].url + "/_cat/cluster_manager?h=node", timeout=60).text
        (victim,) = [node for node in nodes if node.place.name == manager.strip()]
        relays = [Relay(node.url) for node in nodes]
        opensearch.choose(kit, " ".join(r.url for r in relays), "docs", "Shards 3", "Replicas 1")
        opensearch.choose(host, " ".join(node.url for node in nodes), "docs")
        host.configure("searchd.cnf", "CacheFiles 0")
        kit.crawl_files(otters(OLD))
        wait_until(lambda: victim.health()["status"] == "green", 120)
        url, done, killers, colours = host.searchd(), threading.Event(), [], []

        def visit():
            seen = []
            while not done.is_set() or len(seen) < 2:
                reply = requests.get(url + "?q=otter&format=json", timeout=120)
                seen.append(reply.json().get("total", reply.text))
                done.wait(0.1)
            return seen

        def kill_amid_the_second_batch(call):
            if call.pages and not killers and sum(r.pages_sent for r in relays) > BATCH_DOCUMENTS:
                build = call.path.split("/")[1]
                health = requests.get(f"{victim.url}/_cluster/health/{build}", timeout=60)
                colours.append(health.json()["status"])
                call.node = victim.url
                killers.append(threading.Timer(0.05, victim.kill))
                killers[0].start()
            return call.forward()

        for relay in relays:
            relay.mend()
            relay.handle = kill_amid_the_second_batch
        with ThreadPoolExecutor(1) as pool:
            visits = pool.submit(visit)
            try:
                kit.crawl_files(otters(NEW))
            finally:
                done.set()
        assert victim.process.poll() == -9 and colours == ["green"]
        assert OLD in visits.result() and set(visits.result()) <= {OLD, NEW}
        assert host.indexed() == sorted("/" + name for name in otters(NEW))
        for relay in relays:
            relay.close()
