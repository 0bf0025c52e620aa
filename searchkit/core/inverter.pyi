from collections.abc import Callable, Iterable

from searchkit.core.terms import WordTable

def impact_of(share: float) -> int:
    """Return the impact, from 1 to 255, that stands for a share from 0 to 1."""

class Inverter:
    """Takes documents in the order of their ids, each between `begin` and `end`.

    Fields are numbers, and the body is field 0. Add a document's text in their order. The tables
    that it is given must serve no other inverter.
    """

    def __init__(self, vocabulary_prefix: bytes) -> None: ...
    def begin(
        self,
        document: int,
        table: WordTable,
        prefix: bytes,
        entries_of: Callable[[str], Iterable[str]],
    ) -> None:
        """`prefix` starts the keys of its terms. `entries_of` gives a word's vocabulary entries."""

    def add_body(
        self,
        blocks: list[str],
        ranks: Iterable[int],
        lengths: Iterable[int],
        opening: int,
        offers_words: bool,
    ) -> tuple[list[int], list[bytes]]:
        """Add the hits of the body, and tally them. The first `opening` terms count once more.

        The hits of each block get its rank, from 0 to 2; a block of any other rank is passed over.
        `lengths` are those of the passages, where a character ends each block.

        Return each passage's first position and the one after the last, and for each passage the
        offsets of its positions, as `pack_rising` packs them.
        """

    def add_label(self, field: int, blocks: Iterable[str]) -> None:
        """Add the hits of another field."""

    def tally(
        self, text: str, amount: float, repeats: bool = False, only_held: bool = False
    ) -> None:
        """Add an amount to each term of a text. `only_held` takes those with an impact in 0."""

    def saturate(self, field: int, half: float, ceiling: float = 1) -> None:
        """Turn the tally into impacts: ceiling * amount / (amount + half)."""

    def weigh(self, field: int, terms: Iterable[str], share: float) -> None:
        """Give terms an impact."""

    def fill(self, field: int, having: int, lacking: int) -> list[str]:
        """Give the least impact to the terms with some of these bits and none of those.

        Bit 2n is for an impact in field n, and bit 2n+1 for hits. Return the terms.
        """

    def vote(self, field: int, terms: tuple[str, ...], certainty: float, block: int = -1) -> None:
        """Note evidence for terms, with a hit at the start of a block of the body, if given."""

    def count_votes(self, field: int) -> None:
        """Take each term's best vote. Several counts combine as independent probabilities."""

    def add_keywords(self, prefix: bytes, values: Iterable[str]) -> None: ...
    def offer_words(self, text: str) -> None:
        """Enter a text's words in the vocabulary."""

    def end(self) -> None: ...
    def finish(self, most_remembered: int) -> list[bytes]:
        """Return the batch's run in chunks. The tables are cleared once they are so large."""
