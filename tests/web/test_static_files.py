"""What `static` writes, and what it must leave out."""

import os
import re
import shutil

import pytest

from tests.support.kit import BASE, SAMPLE_SITE
from tests.support.site import page, word
from tests.support.static import files_of, text_of
from tests.support.static_site import NOINDEX, build


def test_rules_and_blocks_hold_however_the_site_is_named(kit):
    pages = {f"{name}.html": page(f"<p>On {name}word.", name) for name in ("a", "hr", "blocked")}
    kit.configure("access.cnf", f"Restrict {kit.files}/hr.html @hr")
    build(kit, pages)
    assert "hrword" not in text_of(kit.files / "searchkit")
    build(kit, {}, "--data", kit.data)
    kit.run("remove", kit.files / "blocked.html", "--block", "-w")
    build(kit, {}, "--data", kit.data)
    before = files_of(kit.files / "searchkit")
    os.utime(kit.files / "a.html", (1e9, 1e9))
    (kit.home / "link").symlink_to(kit.files)
    assert kit.json("static", kit.home / "link", "--data", kit.data)["pages"] == 1
    assert files_of(kit.files / "searchkit") == before
    moved = kit.files.rename(kit.home / "moved")
    assert "holds another folder" in kit.error("static", moved, "--data", kit.data)
    kit.run("crawl", "--forget", kit.files)
    assert "access.cnf" in kit.error("static", moved, "--data", kit.data)


@pytest.mark.parametrize("source", ["folder", "address", "site"])
def test_the_blocks_of_the_data_folder_hold_without_data(kit, serve, source):
    pages = {"a.html": page("otter"), "hr/pay.html": page("severance")}
    kit.write(pages)
    if source == "site":  # the folder does not say that it is this site
        base = serve({"/": '<a href="hr/pay.html">a</a>', "/hr/pay.html": pages["hr/pay.html"]}).url
        kit.run("crawl", base)
    else:
        base = BASE if source == "address" else f"{kit.files}/"
        kit.run("crawl", kit.files, *(["--base-url", BASE] if source == "address" else []))
    kit.run("remove", "--block", base + "hr/pay.html")
    kit.run("static", kit.files, "--output", kit.home / "out")
    assert "otter" in text_of(kit.home / "out") and "severance" not in text_of(kit.home / "out")


def test_the_same_input_gives_the_same_bytes_and_keeps_nothing(kit):
    first = shutil.copytree(SAMPLE_SITE, kit.home / "one")
    second = shutil.copytree(SAMPLE_SITE, kit.home / "two" / "deeper")
    for path in second.rglob("*.html"):
        os.utime(path, (2e9, 2e9))
    counts = {kit.json("static", site)["pages"] for site in (first, second, second)}
    assert counts == {16} and not kit.data.exists()
    assert files_of(first / "searchkit") == files_of(second / "searchkit")
    assert str(kit.home).lower() not in text_of(first / "searchkit")


def test_it_leaves_other_files_alone_and_never_indexes_its_own(kit):
    own = {
        "searchkit/notes.html": page("<p>Mine.", "Mine"),
        "searchkit/pieces/0123456789ab.bin": "mine",
    }
    build(kit, own | {"a.html": page("<p>First wording.", "A")})
    build(kit, {"a.html": page("<p>Second wording.", "A")})
    assert {name: (kit.files / name).read_text() for name in own} == own
    (kit.files / "searchkit/pieces/0123456789ab.bin").unlink()
    assert "first wording" not in text_of(kit.files / "searchkit")
    kit.run("crawl", kit.files, "--base-url", BASE, "--ignore-noindex")
    assert kit.indexed() == ["/a.html", "/searchkit/notes.html", "/start.html"]
    kit.write({"search/index.html": page("<p>My own page.")})
    assert "was not written by" in kit.error("static", kit.files, "--output", kit.files / "search")
    assert os.listdir(kit.files / "search") == ["index.html"]
    assert "folder of its own" in kit.error("static", kit.files, "--output", kit.files)
    assert "is no folder" in kit.error("static", kit.files / "none")


@pytest.mark.each_backend
def test_no_word_of_a_page_that_is_not_for_all_is_exported(kit):
    def linking(text, head=""):
        return page(
            f'<p>{text}body <a href="/open.html">{text}link</a>'
            f'<nav><a href="/open.html">{text}menu</a></nav>',
            f"{text}title",
            head,
        )

    pages = {f"hr/{at}.html": linking("salary") + f"<p>{word(at)}" for at in range(4)}
    pages |= {name + ".html": linking(name) for name in ("removed", "blocked")}
    pages |= {
        "unlisted.html": linking("unlisted", NOINDEX),
        "open.html": page("<p>Common.", "Open"),
    }
    pages["member.html"] = linking(
        "member",
        '<meta name="searchkit:readers" content="ann"><meta name="brand" content="memberbrand">',
    )
    kit.crawl_files(pages)
    kit.configure("access.cnf", f"Restrict {BASE}hr/ @hr")
    kit.configure("searchd.cnf", "Synonyms common salarybody")
    kit.run("pin", "salarypin", BASE + "hr/0.html")
    kit.run("remove", BASE + "removed.html", "-w")
    kit.run("remove", BASE + "blocked.html", "--block", "-w")
    output = kit.home / "out"
    assert kit.json("static", "--output", output)["pages"] == 1
    text = text_of(output)
    assert BASE + "open.html" in text
    assert re.findall("salary.*|(?:removed|blocked|unlisted|member)[bltm.].*", text) == []
    kit.configure("searchd.cnf", "RequireUser yes")
    assert "holds no page" in kit.error("static", "--output", output, status=1)
    assert "open.html" not in text_of(output)
