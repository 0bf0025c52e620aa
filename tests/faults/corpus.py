"""Makes random pages, and collects an index's answers so that two indexes can be compared."""

from searchkit.search.options import SearchOptions
from searchkit.search.searcher import Searcher
from tests.support.site import page, word

WORDS = [word(n) for n in range(25)] + ["FileReader", "Wi-Fi", "北京"]
QUERIES = [
    *WORDS,
    *(f'"{a} {b}"' for a, b in zip(WORDS, WORDS[1:], strict=False)),
    *(f"+{a} -title:{b}" for a, b in zip(WORDS, WORDS[2:9], strict=False)),
    "zqb*",
]


def random_page(rng, pages, words=4):
    link = f'<a href="{rng.randrange(pages)}.html">{rng.choice(WORDS)}</a>'
    return page(f"<p>{' '.join(rng.choices(WORDS, k=words))} {link}", rng.choice(WORDS))


def _hits(kit, further):
    with Searcher(kit.folder) as searcher:
        return {
            each: searcher.search(SearchOptions(each, limit=100)).results
            for each in (*QUERIES, *further)
        }


def ranked(kit, *further):
    """Return the first hundred URLs that each query finds, in order."""
    return {each: [hit.url for hit in hits] for each, hits in _hits(kit, further).items()}


def scores(kit):
    return {
        each: {hit.url: round(hit.score, 9) for hit in hits}
        for each, hits in _hits(kit, ()).items()
    }


def matched(kit, *further):
    return {query: sorted(urls) for query, urls in ranked(kit, *further).items()}


def documents(kit):
    with Searcher(kit.folder) as searcher:
        return [(each.url, each.title, each.size) for each in searcher.headers()]
