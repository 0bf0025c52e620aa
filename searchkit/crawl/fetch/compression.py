"""Undoes a response's Content-Encoding.

urllib3 would do this too, but it takes a stream that was cut off for a whole one.
"""

import re
import zlib
from collections.abc import Iterator

import brotli
from requests.exceptions import ContentDecodingError

from searchkit.extract.media_types import GZIP_START

CHUNK = 64 << 10
# Servers send these, and the names of charsets, for a body that is not encoded at all.
_PLAIN = re.compile(r"identity|none|binary|[78]bit|chunked|utf-?8|iso-8859-\d+|windows-\d+")


class UnknownCoding(Exception):
    """The body is encoded in a way that was not asked for, and cannot be undone."""


def decoded(chunks: Iterator[bytes], content_encoding: str) -> Iterator[bytes]:
    for coding in reversed(content_encoding.lower().replace(",", " ").split()):
        if coding in ("gzip", "x-gzip", "deflate"):
            chunks = _inflated(chunks)
        elif coding == "br":
            chunks = _unbrotlied(chunks)
        elif not _PLAIN.fullmatch(coding):
            raise UnknownCoding(f"Content-Encoding: {coding[:40]}")
    return chunks


def _unbrotlied(chunks: Iterator[bytes]) -> Iterator[bytes]:
    decoder, packed = brotli.Decompressor(), next(chunks, None)
    while packed is not None and not decoder.is_finished():
        try:
            piece = decoder.process(packed, output_buffer_limit=CHUNK)
        except brotli.error as error:
            raise ContentDecodingError(str(error)) from None
        packed = b""
        if piece:
            yield piece
        elif not decoder.is_finished() and not (packed := next(chunks, b"")):
            raise ContentDecodingError("the compressed body is cut off")


def _inflated(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yield the plain bytes in pieces of bounded size, and raise if the stream ends early."""
    packed = _at_least_two(b"", chunks)
    while packed:
        inflater = zlib.decompressobj(_window_bits(packed))
        while not inflater.eof:
            try:
                piece = inflater.decompress(packed, CHUNK)
            except zlib.error as error:
                raise ContentDecodingError(str(error)) from None
            packed = inflater.unconsumed_tail
            if piece:
                yield piece
            elif not inflater.eof and not (packed := next(chunks, b"")):
                raise ContentDecodingError("the compressed body is cut off")
        packed = _at_least_two(inflater.unused_data, chunks)
        if not packed.startswith(GZIP_START):  # gzip may have several members, or trailing junk
            return


def _at_least_two(start: bytes, chunks: Iterator[bytes]) -> bytes:
    while len(start) < 2 and (chunk := next(chunks, b"")):
        start += chunk
    return start


def _window_bits(start: bytes) -> int:
    """Return zlib's `wbits` for the stream's wrapper. Some servers send `deflate` with none."""
    is_zlib = start[0] & 0x0F == zlib.DEFLATED and int.from_bytes(start[:2]) % 31 == 0
    return 32 + zlib.MAX_WBITS if is_zlib or start.startswith(GZIP_START) else -zlib.MAX_WBITS
