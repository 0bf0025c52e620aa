"""Runs searchkit as a user does, as a process or a library, with a test's own data folder."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from email.parser import BytesHeaderParser
from pathlib import Path
from urllib.parse import urlencode

import lxml.html
import pytest

from searchkit import Index
from searchkit.layout import IndexFolder
from tests.support import forking

ROOT = Path(__file__).parents[2]
SAMPLE_SITE = ROOT / "data" / "sample-site"
BASE = "https://site.test/"
_AT_START = ("PYTHONPATH", "PYTHONPROFILEIMPORTTIME")  # which only a new process reads


def needs(present, what):
    """Return `present` if it is true. Otherwise skip the test, or in CI fail it."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")
    return present


def program(name):
    return needs(shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin"), name)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return result


def is_gone(process):
    """Return True if a process has ended. `process` is its folder in /proc."""
    try:
        return (process / "stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class CgiReply:
    def __init__(self, ran):
        head, _, self.body = ran.stdout.partition(b"\r\n\r\n")
        self.headers = BytesHeaderParser().parsebytes(head)
        self.status = int(self.headers["Status"].split()[0])
        self.text = self.body.decode()
        self.errors = ran.stderr.decode()

    def json(self):
        return json.loads(self.text)

    def select(self, xpath):
        return lxml.html.fromstring(self.text).xpath(xpath)


class Kit:
    """One test's own installation, with ways to run its commands and CGI programs."""

    def __init__(self, home):
        self.home = Path(home)
        self.data = self.home / "data"
        self.files = self.home / "files"
        self.index = self.data / "default"
        self.folder = IndexFolder(str(self.data))
        inherited = {k: v for k, v in os.environ.items() if not k.upper().endswith("_PROXY")}
        self.environment = {k: v for k, v in inherited.items() if not k.startswith("SEARCHKIT")}
        self.environment["SEARCHKIT_DATA"] = str(self.data)
        self._usual_environment = dict(self.environment)
        self.started = []
        self.uses_library = False  # for calls where the command line is not the subject
        self.forks_cgi = True  # or else each request starts Python anew
        self.ulimits = {}  # by the letter of the shell's `ulimit`

    def _command(self, name, arguments):
        return [*self._limited(), sys.executable, str(ROOT / "bin" / name), *map(str, arguments)]

    def _limited(self):
        limits = "".join(f"ulimit -{letter} {most}; " for letter, most in self.ulimits.items())
        return ["/bin/sh", "-ec", limits + 'exec "$@"', "sh"] if limits else []

    def _needs_new_process(self):
        return self.ulimits or any(self.environment.get(e) != os.environ.get(e) for e in _AT_START)

    def run(self, name, *arguments, status=0, stdin=""):
        given = stdin.encode() if isinstance(stdin, str) else stdin
        command = self._command(name, arguments)
        if self._needs_new_process():
            ran = subprocess.run(
                command, input=given, env=self.environment, capture_output=True, timeout=150
            )
        else:
            ran = forking.run(command[1:], given, self.environment, timeout=150)
        ran.stdout, ran.stderr = ran.stdout.decode(), ran.stderr.decode()
        assert "Traceback" not in ran.stderr and "internal error" not in ran.stderr, ran.stderr
        said = f"exit {ran.returncode}: {ran.stdout}{ran.stderr}"
        assert status is None or ran.returncode == status, said
        return ran

    def error(self, name, *arguments, status=2, stdin=""):
        """Run a command that must fail, and return the one line that it prints on stderr."""
        (line,) = self.run(name, *arguments, status=status, stdin=stdin).stderr.splitlines()
        return line

    def start(self, name, *arguments):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            self._command(name, arguments), env=self.environment, text=True, **pipes
        )
        self.started.append(process)
        return process

    def rows(self, name, *arguments, status=None):
        lines = self.run(name, *arguments, "--json", status=status).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def json(self, name, *arguments, status=None):
        (only,) = self.rows(name, *arguments, status=status)
        return only

    def _needs_command(self):
        return not self.uses_library or self.ulimits or self.environment != self._usual_environment

    def library(self):
        return Index(self.data, "default")

    def found(self, query, *options):
        """Return the paths that a query finds without spelling correction, the best first."""
        if options or self._needs_command():
            answer = self.json("search", query, "--limit", 100, *options)
        else:
            with self.library() as index:
                answer = index.search(query, limit=100).to_json()
        return [] if answer["corrected"] else [path_of(each["url"]) for each in answer["results"]]

    def indexed(self):
        if self._needs_command():
            return sorted(path_of(row["url"]) for row in self.rows("view"))
        with self.library() as index:
            return sorted(path_of(page.url) for page in index.pages())

    def reason(self, url):
        if self._needs_command():
            return self.json("why", url)["reason"]
        with self.library() as index:
            return index.why(url).reason

    def configure(self, name, text):
        """Write a file in the index's folder, or in the data folder if `name` has a slash."""
        path = self.data / name if "/" in name else self.index / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        path.chmod(0o600 if name == "secrets.cnf" else 0o644)
        return path

    def write(self, pages):
        for name, content in pages.items():
            path = self.files / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def crawl_files(self, pages):
        self.write(pages)
        if self._needs_command():
            self.run("crawl", self.files, "--base-url", BASE)
        else:
            with self.library() as index:
                report = index.crawl(self.files, base_url=BASE)
            assert report.ok, report
        return self

    def cgi(
        self, name="search.cgi", query="", post=None, environment=None, arguments=(), **options
    ):
        """Run a CGI program with no PATH, HOME or LANG, as lighttpd does, and return its reply."""
        path = ROOT / "cgi-bin" / name
        if not path.exists():
            path = self.home / name
            if not path.exists():
                path.symlink_to(ROOT / "bin" / "searchkit")
        body = urlencode(post or {}).encode()
        variables = {
            "SEARCHKIT_DATA": str(self.data),
            "GATEWAY_INTERFACE": "CGI/1.1",
            "REQUEST_METHOD": "GET" if post is None else "POST",
            "CONTENT_LENGTH": str(len(body)),
            "QUERY_STRING": query or urlencode(options),
            "SCRIPT_NAME": f"/cgi-bin/{name}",
            "HTTP_HOST": "search.test",
            "REMOTE_ADDR": "127.0.0.1",
            **(environment or {}),
        }
        if self.forks_cgi and not (self.ulimits or variables.keys() & _AT_START):
            return CgiReply(forking.run([str(path), *arguments], body, variables, timeout=60))
        command = [*self._limited(), sys.executable, str(path), *arguments]
        return CgiReply(
            subprocess.run(command, input=body, env=variables, capture_output=True, timeout=60)
        )

    def searchd(self, *arguments):
        """Start searchd, and return its URL once it answers."""
        arguments = ("--allow-root", "--listen", "127.0.0.1:0", *arguments)
        if self._needs_new_process():
            return self.start("searchd", *arguments).stdout.readline().split()[-1]
        output = self.home / f"searchd-{len(self.started)}"
        command = self._command("searchd", arguments)
        self.started.append(process := forking.Started(command[1:], self.environment, output))
        wait_until(lambda: "http://" in output.read_text() or process.poll() is not None)
        return re.search(r"http://\S+", output.read_text())[0]

    def close(self):
        for process in self.started:
            process.terminate()
            process.communicate(timeout=60)
        if (self.index / "daemon.lock").exists():
            self.run("stop_daemon", status=None)
        if (self.index / "searchd.lock").exists():
            self.run("searchd", "-E", status=None)


def path_of(url):
    return "/" + url.split("/", 3)[3]


def children_of(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [Path("/proc", child) for path in lists for child in path.read_text().split()]
