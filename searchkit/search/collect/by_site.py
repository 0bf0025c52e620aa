"""Collects the best result of each site, with the number of its other matches."""

from __future__ import annotations

from itertools import islice

from searchkit.index.conditions import AllOf, Keyword, Matches
from searchkit.index.view import IndexView
from searchkit.search.collect.page import Collected, Order, pins_first, with_pins

AT_ONCE = 16


def best_of_each_site(
    index: IndexView, matches: Matches, pinned: list[int], order: Order, wanted: slice
) -> Collected:
    sizes = index.counts(with_pins(index, matches, pinned), "host")
    best: dict[str, int] = {}
    ranked, is_fresh = pins_first(pinned, order(matches)), False
    while len(best) < min(wanted.stop, len(sizes)):
        documents = list(islice(ranked, AT_ONCE + len(pinned) if best else 1))
        hosts = {each.id: each.host for each in index.documents(documents)}
        known = len(best)
        for document in filter(hosts.__contains__, documents):
            best.setdefault(hosts[document], document)
        if len(best) > known:
            is_fresh = False
        elif is_fresh:  # in a cluster, the other sites' pages may have gone meanwhile
            break
        else:  # one large site must not be read to its end
            ranked, is_fresh = order(index.select(AllOf([matches], [Keyword("host", best)]))), True
    collected = Collected(list(best.values())[wanted], len(sizes), sum(sizes.values()))
    collected.more_from_site = {document: sizes.get(host, 1) - 1 for host, document in best.items()}
    return collected
