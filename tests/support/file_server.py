"""Serves folders as the plainest host does: no compression, no caching headers, no ranges."""

import threading
import time
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def translate_path(self, path):
        time.sleep(self.server.delay)
        self.server.asked.append(path)
        for prefix, folder in self.server.folders.items():
            if path.startswith(prefix) and not self.server.is_down:
                self.directory = str(folder)
                return super().translate_path("/" + path.removeprefix(prefix))
        return ""

    def send_header(self, keyword, value):
        if keyword == "Content-Length":
            self.server.sizes.append(int(value))
        if keyword == "Date" and self.server.policy:
            super().send_header("Content-Security-Policy", self.server.policy)
        if keyword == "Date" and self.server.max_age:
            super().send_header("Cache-Control", f"max-age={self.server.max_age}")
        if keyword != "Last-Modified":
            super().send_header(keyword, value)

    def log_message(self, *_):
        pass


class FileServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, folders, policy=""):
        """`folders` are by the paths that they are served under."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folders, self.policy = folders, policy
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.delay, self.is_down, self.max_age = 0, False, 0
        self.asked, self.sizes = [], []

    def handle_error(self, *_):
        pass


@contextmanager
def serving(folders, policy=""):
    with FileServer(folders, policy) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
