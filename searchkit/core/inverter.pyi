from collections.abc import Callable, Iterable
from typing import Any

class Inverter:
    """Turns a batch of documents into a run: the lists of their terms and keywords, by key."""

    def __init__(
        self, weights: Any, language_of: Callable[[str], Any], prefix_of: Callable[[str], bytes]
    ) -> None:
        """The weights and the languages are those of index/build/impacts.py.

        `prefix_of` gives the start of the keys of a keyword field.
        """

    def add(
        self, entry: Any, lengths: Iterable[int]
    ) -> tuple[list[int], list[bytes], dict[str, list[int]]]:
        """Add an `IndexEntry`, whose id must be above those that the batch has.

        `lengths` are those of its passages, where a character ends each block. Return each
        passage's first position and the one after the last; for each passage the offsets of its
        positions, as `pack_rising` packs them; and the pages whose links alone give it a term.
        """

    def finish(self) -> list[bytes]:
        """Return the run in chunks, and start another batch."""
