"""Tests that a crawl reaches a private address only if the operator named its host."""

import pytest

from searchkit.crawl.fetch.fetcher import is_public
from tests.support.site import links, moved, page


@pytest.mark.parametrize(
    "address",
    "127.0.0.2 10.0.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1 "
    "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::".split(),
)
def test_what_is_private(address):
    assert not is_public(address)


def test_no_link_or_redirect_reaches_a_private_host_that_was_not_named(kit, serve):
    private, neighbour = (
        serve({"*": page("secret")}, address="127.0.0.2"),
        serve({"*": page("secret")}),
    )
    spelled = [
        private.url,
        f"http://2130706434:{private.port}/n",
        neighbour.url,
        f"http://localhost:{neighbour.port}/",
    ]
    site = serve(
        {
            "/": links("hop", *spelled),
            "/hop": moved(private.origin + "/r"),
            "/robots.txt": moved(private.url),
        }
    )
    kit.run("robot", site.url, 3)
    assert kit.indexed() == ["/"]
    assert not private.asked and not neighbour.asked
    assert kit.reason(private.origin + "/r") == "private_address"


def test_a_start_url_cannot_move_to_another_private_address(kit, serve):
    private = serve({"*": page("secret")}, address="127.0.0.2")
    assert "private address" in kit.error("crawl", serve({"/": moved(private.url)}).url)
    assert not private.asked


def test_naming_a_host_opens_it_to_that_source_alone(kit, serve):
    private = serve({"/docs/": page("docs"), "/admin": page("secret")}, address="127.0.0.2")
    site = serve({"/": links(private.origin + "/admin", private.origin + "/docs/")})
    kit.run("crawl", private.origin + "/docs/")
    kit.run("robot", site.url, 1)
    kit.run("crawl")
    assert kit.indexed() == ["/", "/docs/"]
    assert "/admin" not in private.paths
