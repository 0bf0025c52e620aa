"""Runs the core's fuzz targets on seeded random input. FUZZ_ROUNDS makes that longer."""

import os
import random

import pytest

from tests.fuzz.core import TARGETS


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
