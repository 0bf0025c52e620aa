"""Walks a folder of files."""

import os
from collections.abc import Iterator

from searchkit import urls
from searchkit.crawl.fetch.fetcher import Reply, SizeRule
from searchkit.crawl.policy.scope import WANTED, Folder, Verdict
from searchkit.extract import registry

_STAMP = "file {0.st_mtime_ns} {0.st_size} {0.st_ctime_ns}"


def walk(folder: Folder) -> Iterator[tuple[str, Verdict]]:
    """The address of each file. Dot-files are passed over, and so are links that lead out."""
    root = os.path.realpath(folder.path)
    waiting = [(root, folder.base, 0)]
    while waiting:
        path, address, depth = waiting.pop()
        try:
            entries = sorted(os.scandir(path), key=lambda entry: entry.name)
        except OSError as error:
            yield address, Verdict("unreadable_file", str(error.strerror))
            continue
        for entry in entries:
            if entry.name.startswith("."):
                continue
            url = urls.of_file(address, os.fsencode(entry.name))
            if entry.is_symlink() and not is_inside(entry.path, root):
                yield (
                    url,
                    Verdict(
                        "leaves_folder", os.readlink(entry.path).encode(errors="replace").decode()
                    ),
                )
            elif entry.is_dir(follow_symlinks=False):
                # A link to a folder inside is left alone: its files are found where they are.
                waiting.append((entry.path, url + "/", depth + 1))
            elif os.path.isfile(entry.path):
                too_deep = folder.depth is not None and depth > folder.depth
                yield url, Verdict("depth", f"--depth {folder.depth}") if too_deep else WANTED


def is_inside(path: str, root: str) -> bool:
    return os.path.commonpath([os.path.realpath(path), root]) == root


def is_unchanged(path: str, etag: str | None) -> bool:
    try:
        return _STAMP.format(os.stat(path)) == etag
    except OSError:
        return False


def read_file(path: str, url: str, sizes: SizeRule) -> tuple[Reply, int | None]:
    """The file as if it had been fetched, and when it last changed."""
    try:
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            # A file such as x.php looks like HTML, but holds what no visitor may see.
            named = registry.suffix_of(url)
            kind = registry.type_by_name(url) if named else registry.type_by_content(file.peek(512))
            limit, can_cut = sizes(kind)
            if not limit:
                return Reply("type", kind or "unknown"), None
            if status.st_size > limit and not can_cut:
                return Reply("too_large", f"over {limit:,} bytes"), None
            reply = Reply("ok", content_type=kind, body=file.read(min(limit, status.st_size)))
    except FileNotFoundError:
        return Reply("not_found"), None
    except OSError as error:
        return Reply("unreadable_file", str(error.strerror)), None
    reply.cut, reply.etag = status.st_size > limit, _STAMP.format(status)
    # Reproducible builds set every file's time to zero.
    return reply, int(status.st_mtime) if status.st_mtime > 86_400 else None
