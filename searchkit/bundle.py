"""Keeps the compiled modules of a CGI search in one file, which `deploy` writes.

Finding and opening them one by one takes an eighth of that search. As with a `.pyc` file, a module
whose source has changed is read anew.
"""

import marshal
import os
import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec, SourceFileLoader
from zlib import crc32

TYPE_CHECKING = False  # `lazy` is among the modules that should come from the bundle
if TYPE_CHECKING:
    from types import CodeType

# With what they import, these are all that a page of results needs.
ROOTS = (
    "encodings.utf_8_sig",
    "wsgiref.handlers",
    "searchkit.console",
    "searchkit.web.application",
    "searchkit.web.pages.results",
    "searchkit.search.score.form",
    "searchkit.search.score.meaning",
    "searchkit.search.score.recency",
    "searchkit.search.cards",
    "searchkit.visitors.response_cache",
)

# The file has a line with the size of the index, then the index, and then the code.
# An entry is a module's file, its stamp, a package's folders, and where its code is; an extension
# has none.
Entry = tuple[str, tuple[int, int], list[str] | None, int, int]


def _stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size


def _file() -> str:
    """Another Python, or one with another path, would find other modules."""
    name = f"cgi-{crc32(ascii((sys.version, sys.path)).encode()):08x}.bundle"
    return os.path.join(os.path.dirname(__file__), "__pycache__", name)


class _Loader(SourceFileLoader):
    place: tuple[int, int, int]  # an open file, a size and an offset

    def get_code(self, fullname: str) -> "CodeType":
        code: CodeType = marshal.loads(os.pread(*self.place))
        return code


class _Finder:
    def __init__(self, entries: dict[str, Entry], descriptor: int, start: int) -> None:
        self.entries, self.descriptor, self.start = entries, descriptor, start

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        try:
            file, stamp, folders, offset, size = self.entries[name]
            if _stamp(file) != stamp:
                return None
        except (KeyError, OSError):
            return None
        loader = _Loader(name, file)
        loader.place = self.descriptor, size, self.start + offset
        spec = ModuleSpec(name, loader if size else ExtensionFileLoader(name, file), origin=file)
        spec.submodule_search_locations, spec.has_location, spec.cached = folders, True, ""
        return spec


def use() -> None:
    """Import from the bundle from now on, if there is one for this Python."""
    try:
        with open(_file(), "rb") as file:
            entries = marshal.loads(file.read(int(file.readline())))
            sys.meta_path.insert(0, _Finder(entries, os.dup(file.fileno()), file.tell()))
    except (OSError, EOFError, ValueError):
        pass


def write() -> None:
    """Call this in a new process, which has started as the CGI program does."""
    before, entries, body = set(sys.modules), dict[str, Entry](), bytearray()
    for name in ROOTS:
        __import__(name)
    for name in sorted(sys.modules.keys() - before):
        spec = getattr(sys.modules[name], "__spec__", None)
        if spec and spec.name == name and spec.has_location:
            stamp, code = _stamp(spec.origin), spec.loader.get_code(name)
            packed, folders = marshal.dumps(code) if code else b"", spec.submodule_search_locations
            entries[name] = spec.origin, stamp, folders, len(body), len(packed)
            body += packed
    index = marshal.dumps(entries)
    with open(draft := f"{_file()}.{os.getpid()}", "wb") as file:
        file.write(b"%d\n" % len(index) + index + body)
        file.flush()
        os.fsync(file)
    os.replace(draft, _file())
