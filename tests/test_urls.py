import random

import pytest

from searchkit import urls
from searchkit.errors import UsageError

BASE = "http://site.test/a/b.html?x=1"


@pytest.mark.parametrize(
    ("reference", "url"),
    [
        ("c", "http://site.test/a/c"),
        ("", BASE),
        ("#top", BASE),
        ("?y=2", "http://site.test/a/b.html?y=2"),
        (" ../c/./d#part\n", "http://site.test/c/d"),
        ("c #part", "http://site.test/a/c%20"),
        ("//OTHER.test:80", "http://other.test/"),
        ("HTTPS://user:secret@Site.Test:443/%7euser/%c3%a9", "https://site.test/~user/%C3%A9"),
        ("http://bücher.test/é", "http://xn--bcher-kva.test/%C3%A9"),
        ("c?", "http://site.test/a/c"),
        ("c?utm_source=a&id=7&fbclid=b", "http://site.test/a/c?id=7"),
        ("c;jsessionid=A1.node?PHPSESSID=f", "http://site.test/a/c"),
        ("c?sid=0123456789abcdef0123456789abcdef", "http://site.test/a/c"),
        ("c?sid=12&session=keynote", "http://site.test/a/c?sid=12&session=keynote"),
        ("mailto:a@site.test", None),
        ("javascript:go()", None),
        ("file:///etc/passwd", None),
        ("http://[broken", None),
    ],
)
def test_a_link_has_one_normal_form(reference, url):
    assert urls.resolve(BASE, reference) == url


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("Example.ORG/Path#part", "https://example.org/Path"),
        ("localhost:8000/docs/", "http://localhost:8000/docs/"),
        ("127.0.0.1", "http://127.0.0.1/"),
        ("[::1]:81/", "http://[::1]:81/"),
    ],
)
def test_a_typed_address_may_lack_its_scheme(typed, url):
    assert urls.from_typed(typed) == url


@pytest.mark.parametrize(
    "typed", ["", "http://", "http:///x", "ht tp://x", "ftp://site.test/", "http://a b/"]
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(UsageError):
        urls.from_typed(typed)


def test_a_plain_link_leads_where_the_full_parser_says():
    rng = random.Random(1)
    names = ["a", "b.html", "~c", "-", "d.", "..", ".", "", ".e", "%7e", "é", "f:g", "C|", "h;i"]
    bases = ["http://site.test/", "https://site.test:8443/x;jsessionid=1/y/z?q=/#/r", "file:///x/y"]
    for _ in range(5_000):
        base, start = rng.choice(bases), rng.choice(["", "/", "../", "../" * 5])
        reference = start + "/".join(rng.choices(names, k=rng.randint(1, 3))) or "a"
        # An empty query changes nothing, and leaves no short way.
        assert urls.resolve(base, reference) == urls.resolve(base, reference + "?"), reference
