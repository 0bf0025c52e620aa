"""Tests the shared grammar, the messages for mistakes, and the sample files."""

import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from searchkit.admin.health import check_configuration
from searchkit.admin.lifecycle import SAMPLES
from searchkit.config import searchd, sets
from searchkit.config.grammar import read_config
from searchkit.config.spider import read_spider_config
from searchkit.errors import ConfigError

CLEAN = """Docset "Two words" 7 {
    Server https://site.test {
        Disallow "/a\\.b\\t#c" // a comment
        Allow /x{2}#y NoIndex
    }
}
"""
TREE = [
    (
        "Docset",
        ["Two words", "7"],
        [
            (
                "Server",
                ["https://site.test"],
                [("Disallow", ["/a\\.b\t#c"], []), ("Allow", ["/x{2}#y", "NoIndex"], [])],
            )
        ],
    )
]


def tree(statements):
    return [(each.key, each.values, tree(each.block)) for each in statements]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n# note\n"
        + CLEAN.replace("    ", "\t").replace("Server", "SERVER").replace("Allow", "allow"),
        CLEAN.replace(" {\n", "\n{\n"),
        CLEAN.replace(" // a comment", "")
        .replace("\n", " ")
        .replace("7 {", "7{")
        .replace("NoIndex  ", "NoIndex}")[:-4]
        + "}",
    ],
)
def test_a_file_reads_the_same_however_it_is_saved(kit, text):
    assert tree(read_config(str(kit.configure("sets.cnf", text)), sets.KEYS)) == TREE


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("sets.cnf", "\nSever site.test", r"sets.cnf:2: .*nearest is Server"),
        ("sets.cnf", "Server site.test {\nAllow /", r":1: .*not closed"),
        ("sets.cnf", "}", "belongs to no block"),
        ("sets.cnf", 'Server a.test { Allow "*.pdf" }', r"regular expression.*\.\*"),
        ("sets.cnf", 'Server "site.test', "quotation mark is not closed"),
        ("sets.cnf", "Docset “A” 1", "curly"),
        ("sets.cnf", "Server a.test { Allow / NoIndx }", "noindex or nofollow"),
        ("sets.cnf", "Include sets.cnf", "includes itself"),
        ("sets.cnf", "Include missing.cnf", r":1: cannot read"),
        ("spider.cnf", "Delay 0,5", "a number such as"),
        ("spider.cnf", "Delay", "a value is missing"),
        ("spider.cnf", "Timeout 5 seconds", "one value too many"),
        ("spider.cnf", 'Header a.test X "a\\r\\nb"', "one line"),
        ("spider.cnf", 'Converter a/b text/html "a | b"', "no shell"),
        ("searchd.cnf", "TitleWeight 60\nRankWeight 60", ":2: .*sum to 120"),
        ("searchd.cnf", "AllowFrom 10.0.0.0/40", "no host, address or network"),
        ("dir.cnf", "Category a {" * 40, "limit of 32"),
    ],
)
def test_a_mistake_is_named_with_its_place(kit, name, text, message):
    kit.configure(name, text)
    with pytest.raises(ConfigError, match=message):
        check_configuration(kit.folder)


def test_utf16_is_named_as_the_cause(kit):
    kit.configure("sets.cnf", "").write_bytes("Server a.test".encode("utf-16"))
    assert "save it as UTF-8" in kit.error("crawl")


def test_includes_start_at_the_including_file(kit):
    kit.configure("default/parts/more.cnf", "MaxDocSize 2 MiB")
    kit.configure("spider.cnf", "Include parts/more.cnf")
    assert read_spider_config(kit.folder).max_doc_size == 2 << 20


def test_secrets_must_be_private(kit):
    kit.configure("secrets.cnf", "").chmod(0o644)
    with pytest.raises(ConfigError, match="chmod 600"):
        read_spider_config(kit.folder)


def test_unnamed_shares_divide_the_rest_in_their_proportions(kit):
    defaults = searchd.read_search_config(kit.folder).shares
    kit.configure("searchd.cnf", "TitleWeight 50")
    shares = searchd.read_search_config(kit.folder).shares
    assert sum(defaults.values()) == pytest.approx(1) == sum(shares.values())
    assert shares["title"] == 0.5
    assert shares["text"] / shares["name"] == pytest.approx(defaults["text"] / defaults["name"])


def test_no_text_raises_anything_but_a_configuration_error(kit):
    rng = random.Random(2)
    pieces = [
        *sets.KEYS,
        *'Allow Folder Start NoIndex { } { } " \\ // # 7 / a.test *. ( [ é'.split(),
        "\n",
        "\n",
    ]
    sound = 0
    for _ in range(1500):
        kit.configure("sets.cnf", " ".join(rng.choices(pieces, k=rng.randint(1, 7))))
        with suppress(ConfigError):
            sets.read_sets(kit.folder)
            sound += 1
    assert 0 < sound < 1500


def test_the_samples_are_sound_with_their_comment_signs_removed(kit):
    kit.run("lcreatedb", "default")
    check_configuration(kit.folder)
    for name in ("company-ca.pem", "stopwords-de.txt"):
        kit.configure(name, "")
    keys = (
        r"(?m)^# (?= +\S|\}|"
        r"(?:[A-Z][a-z]*[A-Z]\w+|Server|Docset|Category|Delay|Proxy|Auth) [^a-z ]"
        r"|Server |Converter |Login https)"
    )
    for sample in Path(SAMPLES).glob("*.cnf"):
        kit.configure(sample.name, re.sub(keys, "", sample.read_text()))
    check_configuration(kit.folder)
    assert len(sets.read_sets(kit.folder).servers) == 3
