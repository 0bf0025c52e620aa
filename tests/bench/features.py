"""Times what facets, access, unfinished words and pushing add."""

import time
from functools import partial

from searchkit import Index
from tests.bench.ours import QUERIES, means
from tests.bench.timing import Cost, Row, in_turn
from tests.support.kit import BASE


def facets(kit):
    with kit.searchd() as ask:
        plain, counted = means(plain=ask, counted=partial(ask, program="facets.cgi"))
    yield Row("Search them with two facets and a range", "ms", counted, "without", plain, 1.33)


def access(kit):
    """Each of 50 groups may read one folder, and the user is in every second group."""
    rules = kit.index / "access.cnf"
    rules.write_text(
        "".join(
            f"Group g{n} {'clerk' if n % 2 else 'porter'}\nRestrict {BASE}{n}/ @g{n}\n"
            for n in range(50)
        )
    )

    def search(query, user=None):
        started = time.perf_counter()
        index.search(query, as_user=user)
        return Cost(time.perf_counter() - started)

    with Index(kit.data) as index:
        plain, limited = means(plain=search, limited=partial(search, user="clerk"))
    rules.unlink()
    return Row("Search them as a user, with 50 groups", "ms", limited, "no user", plain)


def as_one_types(kit):
    with kit.searchd() as ask:
        whole = partial(ask, must_find=False)

        def begun(word, letters):
            return whole(word[:letters], partial="on")

        words = [each for each in QUERIES if each.isalpha()]
        one, three, done = means(
            words, one=partial(begun, letters=1), three=partial(begun, letters=3), done=whole
        )
    yield Row("A word's first letter, with `partial`", "ms", one, "the whole word", done)
    yield Row("Its first three", "ms", three, "the whole word", done)


def _pushed(kit):
    page = kit.place / "new.html"
    page.write_text(f"<title>News</title><p>Changed at {time.time()}")
    return kit.run("push", BASE + "new.html", page)


def push(kit, rounds):
    (cost,) = in_turn(rounds, pushed=partial(_pushed, kit)).values()
    return Row("Push one page", "s", cost.seconds, "the limit", 2, 1)


def push_at_size(small, large, rounds):
    few, many = in_turn(rounds, a=partial(_pushed, small), b=partial(_pushed, large)).values()
    return Row("Publish one pushed page", "s", many.seconds, "1,000", few.seconds, 1.5)
