"""Compresses in zlib's format. ISA-L writes it four times as fast as zlib does."""

from isal import isal_zlib

Damaged: type[Exception] = isal_zlib.error  # type: ignore[assignment]  # its stub is wrong
SHORT = 1_500  # bytes, for which a Huffman code of their own would triple the time


def pack(data: bytes) -> bytes:
    return isal_zlib.compress(data, 1 if len(data) > SHORT else 0)


def unpack(packed: bytes) -> bytes:
    return isal_zlib.decompress(packed, bufsize=6 * len(packed))
