"""Makes a seeded site of translated products, and random queries for it."""

import json

from tests.support.site import page

WORDS = "otter heron vole weir reed sluice barge towpath".split()
BRANDS = ("Alder", "Birch", "Cedar", "CÉDAR", "3..5", "4")
TAGS = ("boats", "birds", "banks", "locks")
LANGUAGES = ("en", "de", "zh-Hans", "zh-Hant", "nb", "no")


def pages(rng, products=24):
    """Translations differ in their words and their fields, as real ones do."""
    made = {}
    for number in range(products):
        for language in rng.sample(LANGUAGES, rng.choice((1, 1, 2, 4))):
            facts = {"brand": [rng.choice(BRANDS)], "tag": rng.sample(TAGS, rng.randint(0, 2))}
            head = "".join(
                f'<meta name="searchkit:{name}" content="{value}">'
                for name, values in facts.items()
                for value in values
            )
            product = {"@type": "Product", "offers": {"price": rng.randint(1, 50)}}
            head += f'<script type="application/ld+json">{json.dumps(product)}</script>'
            head += f'<meta name="date" content="202{rng.randint(0, 4)}-06-01">'
            title, heading, text = (" ".join(rng.sample(WORDS, count)) for count in (1, 1, 2))
            link = f'<a href="/en/{rng.choice(WORDS)}-0.html">{number}{language}</a>'
            body = f"<p>{text} {link}<h2>{heading}</h2><p>{len(made)}"
            name = f"{language}/{WORDS[number % len(WORDS)]}-{number // len(WORDS)}.html"
            made[name] = page(body, f"{title} {len(made)}", head, language)
    return made


def plain_query(rng):
    """Return some words, perhaps with a slip, or the query for everything."""
    words = rng.sample([*WORDS, "sluiec", "towpth"], rng.randint(0, 3))
    return " ".join(words) or "*"


def query_with_operators(rng):
    atoms = [
        *WORDS,
        *WORDS,
        "the",
        "slui*",
        '"otter heron"',
        "sulice",
        "AND",
        "OR",
        "NOT",
        "(",
        ")",
    ]
    atoms += ["brand:alder", "price:-5..20", "lang:nb", "after:2022", "before:2021-07", "tag:boats"]
    fields = ["", "", "", "", "title:", "heading:", "text:", "url:"]
    signs = ["", "", "", "", "+", "-"]
    parts = []
    for _ in range(rng.randint(2, 6)):
        atom = rng.choice(atoms)
        parts.append(rng.choice(signs) + ("" if ":" in atom else rng.choice(fields)) + atom)
        parts.append(rng.choice(["", "", "AND", "OR", "NOT"]))
    return " ".join(filter(None, parts))
