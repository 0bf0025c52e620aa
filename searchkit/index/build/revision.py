"""Names all that shapes a published index. One that was made otherwise is built anew."""

import re
from functools import cache
from pathlib import Path
from unicodedata import unidata_version
from zlib import crc32

import Stemmer

from searchkit.layout import PACKAGE

_TEXT = "analysis editions fields file_types languages measures names products views vocabulary"
# The source is its own version number, which nobody can forget to raise.
SHAPING = (
    "core/*.pyx",
    "core/*.pxd",
    "core/*.pxi",
    "core/blocks.py",
    "store/accepted.py",
    "store/repeats.py",
    "index/build/*.py",
    "index/*/writer.py",
    "index/opensearch/mapping.py",
    "index/sqlite/draft.py",
    *(f"index/{name}.py" for name in "clearance documents passages schema".split()),
    *(f"text/{name}.py" for name in _TEXT.split()),
)
# `tokenize` would take longer than a whole push, and cannot read Cython.
_DOCSTRING = re.compile(rb':\n *""".*?"""', re.DOTALL)
_COMMENT = re.compile(rb"# (?:(?<=\n# )|(?<=  # )).*")


def code_in(source: bytes) -> bytes:
    """Return a source file without its docstrings, comments and empty lines."""
    code = _COMMENT.sub(b"", _DOCSTRING.sub(b":", b":\n" + source))
    return b"\n".join(filter(None, map(bytes.rstrip, code.splitlines())))


@cache
def revision() -> str:
    checksum = 0
    for path in sorted(path for pattern in SHAPING for path in Path(PACKAGE).glob(pattern)):
        checksum = crc32(code_in(path.read_bytes()), checksum)
    return f"{checksum:08x} {Stemmer.version()} {unidata_version}"
