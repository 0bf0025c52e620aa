"""Tests the query parser with a table of mode, query and expected tree, and at its limits."""

import random

import pytest

from searchkit.config.searchd import SearchConfig
from searchkit.errors import RequestError
from searchkit.search.options import MODES
from searchkit.search.query.parser import parse

CONFIG = SearchConfig()
TABLE = """
any | red fox | (red fox)
any | +red -fox owl | (+red owl -fox)
any | "red fox" “grey owl” | ("red fox" "grey owl")
any | +"a b" -"c d" | (+"a b" -"c d")
any | a OR b AND c | ((a (+b +c)))
any | (a OR b) AND c | ((+(a b) +c))
any | (a OR b)AND c NOT(d) | ((+(a b) +c) -d)
any | NOT fox | (NOT fox)
any | a b NOT c | (a b -c)
any | a AND NOT b | (a -b)
any | a OR b NOT c | ((a (+b -c)))
any | a OR b -c | ((a b) -c)
any | a NOT NOT b | ((+a +b))
any | a -(b c) | (a -(b c))
any | a and b or c not d | (a and b or c not d)
all | a and b or c | (+((+a +b) c))
all | a b OR c d | (+((+a +b) (+c +d)))
all | a b -c site:x | (+a +b +[site=x] -c)
all | a not b | (+a +not +b)
any | title:a TEXT:"b c" -url:d | (title:a text:"b c" -url:d)
any | title:(a text:b) | ((title:a text:b))
any | a site:x.test -filetype:pdf | (+[site=x.test] a -[filetype=pdf])
any | a site:x OR site:y | (+([site=x] [site=y]) a)
any | link:http://x.test/a_(b) cat:"A b" | (+[link=http://x.test/a_(b)] +[cat=A b])
any | some* title:thing* | (some* title:thing*)
any | -élan +北京 a | (+北京 a -élan)
any | std::map C++ --force e-mail title: x:y | (std::map C++ --force e-mail title: x:y)
any | print() (len(x)) | (print() len(x))
any | *args count(*) a * b | (*args count(*) a b)
any | "lone quote | (lone quote)
any | (lone a) b) (c | ((lone a) b c)
any | AND a OR | (AND a OR)
any | a AND OR b | ((+a +OR) b)
any | NOT | (NOT)
any | () "" + - ... | ()
any | NEAR(a b) {title}: ^c | (NEAR(a b {title}: ^c)
phrase | red OR -fox | (+"red OR -fox")
"""


@pytest.mark.parametrize("row", TABLE.strip().splitlines())
def test_query(row):
    mode, query, tree = row.split(" | ")
    assert repr(parse(query, mode, CONFIG)) == tree


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("-fox", "only forbids"),
        ("-(a b) -site:x", "only forbids"),
        ("(-fox)", "only forbids"),
        ("ab*", "MinFixedPatternLength"),
        ("a" * 4097, "MaxRequestLength"),
        ("a " * 257, "MaxTerms"),
        ("(" * 33 + "a" + ")" * 33, "MaxNesting"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(query, named):
    with pytest.raises(RequestError, match=named):
        parse(query, "any", CONFIG)


@pytest.mark.parametrize("query", ["a" * 4096, "a " * 256, "(" * 32 + "a" + ")" * 32], ids=len)
def test_a_query_at_a_limit_passes(query):
    assert parse(query, "any", CONFIG).optional


def test_no_string_raises_anything_but_a_refusal():
    rng = random.Random(3)
    pieces = [
        *'AND OR NOT and ( ) ( ) " + - * : title: site: a fox é 北 \\ \0'.split(" "),
        *" " * 9,
    ]
    parsed = 0
    for _ in range(20_000):
        try:
            parse("".join(rng.choices(pieces, k=rng.randint(0, 14))), rng.choice(MODES), CONFIG)
            parsed += 1
        except RequestError:
            pass
    assert parsed > 15_000
