"""Tests stopping and resuming a crawl, and what other commands can do while it runs."""

import signal
import threading

import pytest

from tests.support.kit import children_of, is_gone, wait_until
from tests.support.site import links, numbered, page


@pytest.fixture
def stuck(kit, serve):
    """A crawl that has stored half of a site, and waits for the rest."""
    pages, release = numbered(30), threading.Event()

    def late(handler):
        release.wait(60)
        return pages[handler.path]

    site = serve(pages | {f"/p{n}": late for n in range(15, 30)})
    kit.configure("sets.cnf", f"Server {site.origin}")
    process = kit.start("crawl")
    wait_until(lambda: "/p18" in site.paths and kit.json("why", site.origin + "/p14")["checked"])
    yield site, process, release
    release.set()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL, "spider -E"])
def test_a_stopped_crawl_resumes(kit, stuck, how):
    site, process, release = stuck
    workers = children_of(process.pid)
    if how == "spider -E":
        kit.run("spider", "-E", "default")
    else:
        process.send_signal(how)
    assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == (-9 if how == signal.SIGKILL else 1)
    wait_until(lambda: all(map(is_gone, workers)))
    release.set()
    assert "Resumed" in kit.run("crawl").stdout
    assert len(kit.indexed()) == 31
    assert site.paths.count("/p14") == 1


def test_a_stopped_crawl_does_not_say_that_every_page_is_noindex(kit, serve):
    release = threading.Event()

    def late(handler):
        release.wait(60)
        return page("Voles")

    hidden = page("Wrens", head='<meta name="robots" content="noindex">')
    site = serve({"/": links("a", "b", text="Owls"), "/a": hidden, "/b": late})
    process = kit.start("crawl", site.url)
    wait_until(lambda: "/b" in site.paths and kit.json("why", site.origin + "/a")["checked"])
    process.terminate()
    stdout, stderr = process.communicate(timeout=30)
    release.set()
    assert "noindex" in stdout and "every page" not in stderr


def test_a_second_crawl_is_told_who_holds_the_index(kit, stuck):
    assert f"process {stuck[1].pid}" in kit.error("crawl")


def test_index_and_changes_do_not_wait_for_a_crawl(kit, stuck):
    site = stuck[0]
    kit.run("index")
    kit.run("change_bonus", site.origin + "/p7", 1000)
    kit.run("remove", site.origin + "/p3")
    found = kit.found("otters")
    assert found[0] == "/p7" and "/p3" not in found
    kit.run("stortool", "--backup", kit.home / "during.zip")
    kit.run("stortool", "--restore", kit.home / "during.zip", "copy")
    assert kit.found("otters", "--index", "copy") == found


def test_publish_every(kit, serve):
    kit.run("crawl", serve(numbered(9)).url, "--publish-every", 4)
    assert (kit.data / "log" / "searchkit.log").read_text().count("7001") == 3
    assert len(kit.indexed()) == 10
