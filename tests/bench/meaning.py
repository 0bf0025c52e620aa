"""Times embedding, and what searching by meaning adds to a search."""

import os
import random
import shutil
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from searchkit.index.conditions import AllOf
from searchkit.index.vectors import text_stamp
from searchkit.index.view import IndexView
from searchkit.layout import IndexFolder
from searchkit.store.embedding.arrays import as_stored
from searchkit.store.embedding.model import Model
from searchkit.store.embedding.table import make_table
from searchkit.store.embedding.vector_file import write_vectors
from tests.bench.ours import Installation, means
from tests.bench.timing import Row

REAL_VECTORS = 2_000
NOISE = 0.01  # in each of a unit vector's numbers, so that no two are equal


def embedded(kit, plain):
    """`kit` and `plain` hold the same site."""
    words, cost = plain.run("index", "--rebuild"), kit.run("index", "--semantic")
    yield Row("Embed `postgres`", "s", cost.seconds, "indexing its words", words.seconds)
    yield Row("Its largest process", "MB", cost.megabytes, "the same", words.megabytes)
    with kit.searchd() as ask, plain.searchd() as ask_plain:
        ways = {"own": partial(ask, must_find=False), "plain": partial(ask_plain, must_find=False)}
        resident, by_words = means(**ways)
        cgi, plain_cgi = means(rounds=1, cgi=kit.cgi, plain=plain.cgi)
    yield Row("Search it through searchd", "ms", resident, "words alone", by_words)
    yield Row("The same as CGI", "ms", cgi, "words alone", plain_cgi, 1.3)


def at_size(name, kit, lender):
    """Return the row for a site that would take hours to embed. `lender` has the model."""
    twin = Installation(kit.place.with_name(kit.place.name + "-meaning"))
    shutil.copytree(kit.index / "generations", twin.index / "generations", copy_function=os.link)
    shutil.copy(kit.index / "search.db", twin.index, follow_symlinks=False)
    folder = IndexFolder(str(twin.data), "default")
    shutil.copytree(IndexFolder(str(lender.data), "default").models, folder.models)
    _write_stand_ins(folder)
    with twin.searchd() as ask, kit.searchd() as ask_plain:
        by_meaning, by_words = means(meaning=ask, words=ask_plain)
    return Row(f"Search {name}, with stand-in vectors", "ms", by_meaning, "words alone", by_words)


def _write_stand_ins(folder):
    """Give each passage the real vector of some passage of the same site.

    That gives the cost of a search, which compares as many vectors, but no right results.
    """
    (model,) = Path(folder.models).glob("*/model.onnx")
    rng, noise = random.Random(1), np.random.default_rng(1)
    with closing(IndexView(folder)) as index:
        every = list(index.select(AllOf()))
        some = index.documents(rng.sample(every, REAL_VECTORS))
        texts = [" ".join(each.passage(rng.randrange(each.passages)).blocks) for each in some]
        loaded = Model(str(model.parent))
        real, table = (
            loaded.passages(texts),
            make_table(loaded, lambda: texts, ["en"], loaded.queries),
        )

        def drawn(count):
            vectors = real[noise.integers(len(real), size=count)]
            return as_stored(vectors + noise.normal(0, NOISE, vectors.shape))

        pages = sorted(
            (each.page, text_stamp(each), drawn(each.passages), [])
            for each in index.documents(every)
        )
        write_vectors(
            folder,
            pages,
            table,
            model=model.parent.name,
            publisher=index.published_here().publisher,
        )
