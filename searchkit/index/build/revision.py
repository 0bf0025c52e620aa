"""Names all that shapes a published index. One that was made otherwise is built anew."""

from functools import cache
from pathlib import Path
from unicodedata import unidata_version
from zlib import crc32

import Stemmer

from searchkit.layout import PACKAGE

_TEXT = "analysis editions fields file_types language_tags languages names views vocabulary"
# The source is its own version number, which nobody can forget to raise.
_SHAPING = (
    "core/*.pyx",
    "core/*.pxd",
    "core/blocks.py",
    "crawl/db/accepted.py",
    "crawl/db/repeats.py",
    "index/build/*.py",
    "index/*/writer.py",
    "index/opensearch/mapping.py",
    "index/sqlite/draft.py",
    *(f"index/{name}.py" for name in "clearance documents keys passages quotes schema".split()),
    *(f"text/{name}.py" for name in _TEXT.split()),
)


@cache
def revision() -> str:
    checksum = 0
    for path in sorted(path for pattern in _SHAPING for path in Path(PACKAGE).glob(pattern)):
        checksum = crc32(path.read_bytes(), checksum)
    return f"{checksum:08x} {Stemmer.version()} {unidata_version}"
