"""Fetches the files of a folder."""

import os
from contextlib import suppress
from dataclasses import dataclass

from searchkit import urls
from searchkit.crawl.fetch.fetcher import FetchRequest, Response
from searchkit.extract import media_types
from searchkit.extract.format import Original

READ_AHEAD = 1 << 20  # bytes
_ETAG = "file {0.st_mtime_ns} {0.st_size} {0.st_ctime_ns}"


@dataclass(frozen=True)
class FolderFetcher:
    """A fetcher for local files. A file's times and size serve as its ETag."""

    path: str
    base: str  # the folder's own address
    listed_date: int | None = None  # the sitemap's, which goes before the time of the build

    def look_at(self, request: FetchRequest) -> tuple[str, int]:
        """Return a file's ETag and its size, unless it cannot be found."""
        try:
            status = os.stat(self._file_of(request))
        except OSError:
            return "", 0
        return _ETAG.format(status), status.st_size

    def read_ahead(self, request: FetchRequest) -> None:
        """Have the system fetch a file from the disk, while it waits for a worker."""
        with suppress(OSError, AttributeError):  # not every system can
            descriptor = os.open(self._file_of(request), os.O_RDONLY | os.O_NONBLOCK)
            try:
                os.posix_fadvise(descriptor, 0, READ_AHEAD, os.POSIX_FADV_WILLNEED)
            finally:
                os.close(descriptor)

    def fetch(self, request: FetchRequest) -> Response:
        try:
            return self._read(request)
        except FileNotFoundError:
            return Response("not_found")
        except OSError as error:
            return Response("unreadable_file", str(error.strerror))

    def _file_of(self, request: FetchRequest) -> str:
        return urls.file_of(self.path, self.base, request.url)

    def _read(self, request: FetchRequest) -> Response:
        with open(self._file_of(request), "rb") as file:
            status = os.fstat(file.fileno())
            # A file such as x.php looks like HTML, but holds what no visitor may see.
            if media_types.suffix_of(request.url):
                kind = media_types.type_by_name(request.url)
            else:
                kind = media_types.type_by_content(file.peek(512))
            limit, can_cut = request.sizes(kind)
            if not limit:
                return Response("type", kind or "unknown")
            if status.st_size > limit and not can_cut:
                return Response("too_large", f"over {limit:,} bytes")
            original = Original(request.url, file.read(min(limit, status.st_size)), kind)
        original.ignores_robots = request.ignores_robots
        original.is_cut = status.st_size > limit
        original.root = self.base if self.base.startswith("file:") else ""
        # Reproducible builds set every file's time to zero.
        written = int(status.st_mtime) if status.st_mtime > 86_400 else None
        original.modified = self.listed_date or written
        original.has_file_time = not self.listed_date
        return Response("ok", original=original, etag=_ETAG.format(status))
