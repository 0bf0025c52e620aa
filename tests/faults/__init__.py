"""These tests inject seeded faults. Read `corpus.py` first, which makes their random sites.

`make test` runs a short form of each, and `make soak` the long one.
"""

import os


def amount(short, long):
    return long if os.environ.get("SOAK") else short
