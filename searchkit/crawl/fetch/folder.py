"""Walks a folder of files."""

import os

from searchkit.crawl.fetch.fetcher import Response, SizeRule
from searchkit.extract import registry

_STAMP = "file {0.st_mtime_ns} {0.st_size} {0.st_ctime_ns}"


def is_unchanged(path: str, etag: str | None) -> bool:
    try:
        return _STAMP.format(os.stat(path)) == etag
    except OSError:
        return False


def read_file(path: str, url: str, sizes: SizeRule) -> tuple[Response, int | None]:
    """The file as if it had been fetched, and when it last changed."""
    try:
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            # A file such as x.php looks like HTML, but holds what no visitor may see.
            named = registry.suffix_of(url)
            kind = registry.type_by_name(url) if named else registry.type_by_content(file.peek(512))
            limit, can_cut = sizes(kind)
            if not limit:
                return Response("type", kind or "unknown"), None
            if status.st_size > limit and not can_cut:
                return Response("too_large", f"over {limit:,} bytes"), None
            response = Response("ok", content_type=kind, body=file.read(min(limit, status.st_size)))
    except FileNotFoundError:
        return Response("not_found"), None
    except OSError as error:
        return Response("unreadable_file", str(error.strerror)), None
    response.cut, response.etag = status.st_size > limit, _STAMP.format(status)
    # Reproducible builds set every file's time to zero.
    return response, int(status.st_mtime) if status.st_mtime > 86_400 else None
