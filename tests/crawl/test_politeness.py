"""Tests delays, connection limits and backing off.

Timings assert only that requests are not too early, which no slow machine can break.
"""

import threading

import pytest

from searchkit.config.spider import SpiderConfig
from searchkit.crawl.hosts import Hosts
from searchkit.crawl.policy.robots import Robots
from tests.support.site import Reply, links, numbered, page, plain


@pytest.mark.parametrize(
    ("robots", "options"), [("User-agent: *\nCrawl-delay: 0.3", ()), ("", ("--delay", 0.3))]
)
def test_delay(kit, serve, robots, options):
    site = serve(numbered(3) | {"/robots.txt": plain(robots)})
    kit.run("crawl", site.url, *options)
    assert site.asked[-1].time - site.asked[0].time >= 0.3 * (len(site.asked) - 1)


def test_hosts_of_one_server_share_its_pace_and_loopback_has_none():
    hosts = Hosts(SpiderConfig())
    for name, address in (("a", "192.0.2.1"), ("b", "192.0.2.1"), ("c", "127.0.0.1")):
        hosts.introduce(hosts[f"http://{name}"], Robots(), address, None)
    a, b, c = (host.pace for host in hosts.values())
    assert (a.delay, c.delay) == (0.1, 0)
    for _ in range(4):
        a.start()
    assert b.ready_at(4) == float("inf") > c.ready_at(4)


def test_retry_after(kit, serve):
    replies = [Reply("", 429, headers={"Retry-After": 1}), page("otter")]
    site = serve({"/": links("a"), "/a": lambda _: replies.pop(0)})
    kit.run("crawl", site.url)
    first, second = (asked.time for asked in site.asked if asked.path == "/a")
    assert second - first >= 1
    assert kit.found("otter") == ["/a"]


def test_a_host_with_a_long_retry_after_is_abandoned(kit, serve):
    site = serve(
        {
            "/": numbered(40)["/"],
            "/robots.txt": plain(""),
            "/sitemap.xml": plain("", 404),
            "*": Reply("", 503, headers={"Retry-After": 9999}),
        }
    )
    assert "stopped answering" in kit.run("crawl", site.url, status=1).stderr
    assert len(site.asked) <= 10
    assert kit.reason(site.origin + "/p39") == "host_down"


def test_a_few_pages_that_are_out_of_service_keep_no_others_out(kit, serve):
    busy = {f"/p{n}": Reply("", 503, headers={"Retry-After": 0}) for n in range(3)}
    site = serve(numbered(12) | busy | {"/p5": Reply("", 503, headers={"Retry-After": 9999})})
    kit.configure("spider.cnf", "Connections 1")
    kit.run("crawl", site.url)
    assert len(kit.indexed()) == 9


def test_a_slow_host_stalls_no_other(kit, serve):
    fast_is_done, waited = threading.Event(), []

    def slowly(handler):
        waited.append(fast_is_done.wait(40))
        return page(handler.path)

    def last(_):
        fast_is_done.set()
        return page("last")

    slow = serve(
        {
            "/": numbered(10)["/"],
            "/robots.txt": plain(""),
            "/sitemap.xml": plain("", 404),
            "*": slowly,
        }
    )
    fast = serve(numbered(30) | {"/p29": last})
    kit.run("crawl", "-N", 4, slow.url, fast.url)
    assert waited == [True] * 10
