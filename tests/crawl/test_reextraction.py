"""Tests that a change to how pages are read acts on the stored originals, with no network."""

import tarfile

import pytest

from tests.storage.test_formats import SAMPLES, check_whole
from tests.support.kit import ROOT
from tests.support.site import Reply, links, page

RTF = "application/rtf"


def with_new_readers(kit):
    """Make the next commands run as a release would whose readers give one more keyword."""
    (kit.home / "sitecustomize.py").write_text("""
from dataclasses import replace
from searchkit.extract import registry

def newer(old):
    def read(original, most):
        document = old.read(original, most)
        document.keywords += " upgraded"
        return document
    return replace(old, read=read, revision=old.revision + 1)

registry._BY_TYPE.update({kind: newer(old) for kind, old in registry._BY_TYPE.items()})
""")
    kit.environment["PYTHONPATH"] = f"{kit.home}:{ROOT}"


@pytest.mark.each_backend
def test_a_changed_converter_acts_at_the_next_index(kit, serve):
    site = serve({"/": links("a.rtf"), "/a.rtf": Reply("heron", type=RTF)})
    kit.configure("spider.cnf", f'Converter {RTF} text/plain "echo wrong"')
    kit.run("crawl", site.url)
    site.asked.clear()
    kit.configure("spider.cnf", f"Converter {RTF} text/plain cat")
    assert kit.json("index")["changed"] == 1
    assert (kit.found("heron"), kit.found("wrong"), site.asked) == (["/a.rtf"], [], [])
    assert not kit.json("index")["published"]
    kit.configure("spider.cnf", f"Converter {RTF} text/plain false")
    kit.run("index")
    assert kit.found("heron") == ["/a.rtf"]


def test_a_new_reader_keeps_what_the_headers_said_and_fetches_no_body(kit, serve):
    headers = {"Content-Language": "pl", "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}
    pages = {
        "/pl": Reply("Łódź".encode("iso-8859-2"), 200, "text/html; charset=iso-8859-2", headers),
        "/hidden": Reply(page("secret"), headers={"X-Robots-Tag": "noindex"}),
        "/copy": Reply(page("another text"), headers={"Link": "</pl>; rel=canonical"}),
    }
    site = serve({"/": links(*pages), **pages})
    kit.run("crawl", site.url)
    before = kit.rows("view")
    site.asked.clear()
    with_new_readers(kit)
    kit.run("index")
    assert sorted(kit.found("upgraded")) == ["/", "/pl"] and not site.asked
    assert kit.rows("view") == before and kit.found("łódź") == ["/pl"]
    kit.run("crawl")
    assert {asked.status for asked in site.asked} == {304, 404}


def test_a_crawl_reextracts_before_it_fetches(kit, serve):
    site = serve({"/": links("a"), "/a": page("otter")})
    kit.run("crawl", site.url)
    with_new_readers(kit)
    assert kit.json("crawl")["fetched"] == {"new": 0, "changed": 0, "unchanged": 2}
    assert len(kit.found("upgraded")) == 2


def test_pages_stored_in_format_1_are_read_again_too(kit):
    with tarfile.open(SAMPLES / "1.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(kit.home)
    with_new_readers(kit)
    kit.run("index")
    assert sorted(kit.found("upgraded")) == kit.indexed()
    check_whole(kit)


def test_a_mistake_in_spider_cnf_keeps_no_index_from_being_published(kit):
    kit.crawl_files({"a.html": "otter"}).configure("spider.cnf", "Nonsense")
    assert kit.json("index", "--rebuild")["published"]
