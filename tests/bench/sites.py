"""Provides real sites from Debian's documentation packages, and larger ones made of their text."""

import random
import shutil
import subprocess
import tempfile
from html import escape
from pathlib import Path

import lxml.html

# Back-of-book indexes and page sources are left out: they repeat the rest of a site.
PACKAGES = {
    "python": (
        "python3.11-doc",
        "python3.11/html",
        "genindex* py-modindex.html _sources _downloads",
    ),
    "postgres": ("postgresql-doc-15", "postgresql-doc-15/html", "bookindex.html"),
    "java": ("openjdk-17-doc", "openjdk-17-jre-headless/api", "index-files"),
    "rust": ("rust-doc", "rust-doc/html", "robots.txt"),
}
PAGES_A_FOLDER = 500


def unpacked(name, place):
    """Return the folder of a real site, downloading its package the first time."""
    site = place / name
    if not site.is_dir():
        package, folder, left_out = PACKAGES[name]
        place.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=place) as work:
            subprocess.run(["apt-get", "-qq", "download", package], cwd=work, check=True)
            (archive,) = Path(work).glob("*.deb")
            subprocess.run(["dpkg-deb", "--extract", archive, work], check=True)
            pages = Path(work, "usr/share/doc", folder)
            _prune(pages, left_out.split())
            pages.rename(site)
    return site


def _prune(pages, patterns):
    links = [path for path in pages.rglob("*") if path.is_symlink()]
    for path in links + [path for pattern in patterns for path in pages.glob(pattern)]:
        if path.is_symlink() or path.is_file():
            path.unlink()
        else:
            shutil.rmtree(path)


def texts_of(sites):
    """Return the headings and the paragraphs of every fifth page, as escaped HTML."""
    headings, paragraphs = set(), set()
    for site in sites:
        for path in sorted(site.rglob("*.html"))[::5]:
            tree = lxml.html.parse(path)
            for found, query in ((headings, "//h1|//h2|//h3"), (paragraphs, "//p|//div[not(div)]")):
                found.update(" ".join(each.text_content().split()) for each in tree.xpath(query))
    return (
        sorted(escape(text) for text in headings if 4 < len(text) < 60),
        sorted(escape(text) for text in paragraphs if 80 < len(text) < 1_500),
    )


def is_plain(word):
    return word.isascii() and word.isalpha() and word.islower()


def made(count, place, sections=5, links=10):
    """Return the folder of a site of `count` pages, made of the Java and Rust manuals' paragraphs.

    The pages are alike at every `count`. Each has up to `sections` sections, links that more often
    lead to early pages, three fields, and one word that no other page has.
    """
    site = place / f"made-{count}"
    if site.is_dir():
        return site
    headings, paragraphs = texts_of([unpacked("java", place), unpacked("rust", place)])
    rng, draft = random.Random(1), site.with_suffix(".tmp")
    titles = rng.choices(headings, k=count)
    for number, title in enumerate(titles):
        fields = {"brand": f"b{number % 200}", "tag": f"t{number % 7}", "price": number % 999}
        parts = [
            f'<html lang="en"><title>{title}</title>',
            *(f'<meta name="searchkit:{name}" content="{own}">' for name, own in fields.items()),
            f"<main><h1>{title}</h1><p>item{number}",
        ]
        for section in range(rng.randint(1, sections)):
            parts.append(f'<h2 id="s{section}">{rng.choice(headings)}</h2>')
            parts += [f"<p>{text}" for text in rng.choices(paragraphs, k=rng.randint(1, 5))]
        targets = [int(count * rng.random() ** 3) for _ in range(links)]
        parts += [f'<li><a href="../{_name(each)}">{titles[each]}</a>' for each in targets]
        path = draft / _name(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(parts), encoding="utf-8-sig")
    return draft.rename(site)


def _name(number):
    return f"{number // PAGES_A_FOLDER}/{number}.html"
