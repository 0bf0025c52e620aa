"""Edits the streams of a compound file, which is what an .xls or a .ppt file is."""

import io
import struct
from collections.abc import Callable, Iterable

from searchkit.extract.document import Unreadable

UNKNOWN = 0xFFFF  # a type of record that no reader knows


def edited(body: bytes, names: Iterable[str], edit: Callable[[bytearray], None]) -> bytes:
    """`edit` must keep a stream's length."""
    from olefile import OleFileIO

    file = io.BytesIO(body)
    try:
        with OleFileIO(file, write_mode=True) as container:
            for name in filter(container.exists, names):
                stream = bytearray(container.openstream(name).read())
                edit(stream)
                container.write_stream(name, bytes(stream))
            return file.getvalue()
    except (OSError, ValueError, struct.error) as error:
        raise Unreadable(f"the file is damaged: {error}"[:200]) from None
