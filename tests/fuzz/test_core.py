"""Runs the core's fuzz targets on seeded random input. FUZZ_ROUNDS makes that longer."""

import os
import random

import pytest

from searchkit.core.dictionary import Dictionary
from tests.fuzz.core import ENGLISH, TARGETS, merged, run_of


def mutated(rng, target):
    data = bytearray(rng.choice(target.samples).encode())
    for _ in range(rng.randint(1, 12)):
        at = rng.randint(0, len(data))
        letter = chr(rng.choice([rng.randrange(0x800), rng.randrange(0x20000)]))
        pieces = (
            rng.choice(target.words).encode(),
            rng.randbytes(3),
            letter.encode(errors="ignore"),
        )
        data[at : at + rng.choice([0, 0, 1, 9])] = rng.choice(pieces) * rng.choice(
            [1, 1, 1, 1, 1, 70]
        )
    return bytes(data)


@pytest.mark.parametrize("name", TARGETS)
def test_the_core_takes_bad_input(name):
    rng, target = random.Random(name), TARGETS[name]()
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 1_000))):
        target(mutated(rng, target))


@pytest.mark.parametrize("count", [10, 2_000])
def test_terms_that_start_alike_are_all_found_again(count):
    rng = random.Random(count)
    starts = ("", "1", "1" * 40, "ж")
    texts = [rng.choice(starts) + str(rng.randrange(10 ** rng.randint(1, 5))) for _ in range(count)]
    blocks, root = merged(run_of(texts))
    dictionary = Dictionary(root, blocks.__getitem__)
    for term in ENGLISH.terms_in(" ".join(texts)):
        assert dictionary.get(b"ten " + term.encode())
