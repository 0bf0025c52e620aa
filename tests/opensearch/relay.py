"""Runs a proxy before a real node, which adds TLS, a login, or faults at chosen moments."""

import json
import threading
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    node: str
    method: str
    path: str
    headers: dict
    body: bytes

    @property
    def is_bulk(self):
        return "/_bulk" in self.path

    @property
    def pages(self):
        return self.body.count(b'"kind":"page"') if self.is_bulk else 0

    def forward(self, body=None):
        connection = HTTPConnection(self.node.removeprefix("http://"), timeout=120)
        kind = {"Content-Type": self.headers.get("content-type", "application/json")}
        try:
            connection.request(self.method, self.path, body or self.body, kind)
            reply = connection.getresponse()
            return reply.status, reply.read()
        finally:
            connection.close()


def refusal(status, kind):
    return status, json.dumps({"error": {"type": kind, "reason": "as told"}}).encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        relay, headers = self.server.relay, {k.lower(): v for k, v in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        call = Call(relay.node, self.command, self.path, headers, body)
        relay.calls.append(call)
        if (reply := relay.handle(call)) is None:
            self.close_connection = True
            return
        self.send_response(reply[0])
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply[1])))
        self.end_headers()
        self.wfile.write(reply[1])

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    def handle_error(self, *_):
        pass  # a client that is killed, or that distrusts the certificate


class Relay:
    """A proxy whose `handle` returns a call's status and body, or None to hang up."""

    def __init__(self, node, tls=None):
        self.node = node
        self.calls = []
        self.mend()
        self.server = _Server(("127.0.0.1", 0), _Handler)
        self.server.relay = self
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def mend(self):
        """Forget the recorded calls, and forward every call again."""
        self.calls.clear()
        self.handle = Call.forward

    def cut(self, after=lambda call: True):
        """Go silent from the first call that `after` accepts. That one still reaches the node."""

        def handle(call):
            reply = call.forward()
            if not after(call):
                return reply
            self.handle = lambda _: None
            return None

        self.handle = handle

    @property
    def pages_sent(self):
        return sum(call.pages for call in self.calls)

    def close(self):
        self.server.shutdown()
        self.server.server_close()
