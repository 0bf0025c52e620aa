"""Calls the entry point in a fork of one process that has imported it, to spare each start-up.

A call in the test's own process would share its threads, signals, locks and caches.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from multiprocessing.connection import wait
from pathlib import Path

import searchkit
from searchkit.main import main

_EXTRAS = ("opensearch", "render.", "embedding.", "static.embedding", "static.meaning", "__main")
_MODULES = [
    str(path.relative_to(root).with_suffix("")).replace("/", ".")
    for root in [Path(searchkit.__file__).parents[1]]
    for path in sorted(root.glob("searchkit/**/*.py"))
    if path.stem != "__init__"
]
_forks = multiprocessing.get_context("forkserver")
_LIGHT = [name for name in _MODULES if not any(extra in name for extra in _EXTRAS)]
_forks.set_forkserver_preload([__name__, "tabulate", *_LIGHT, "tests.support.warming"])
# Starting a process polls all others. Of two threads that poll one at once, the second gets 255.
_polling = threading.Lock()


def _call(argv, environment, folder, paths):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    for number, (name, path) in enumerate(zip(("stdin", "stdout", "stderr"), paths, strict=True)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND if number else os.O_RDONLY), number)
        errors = "backslashreplace" if name == "stderr" else "strict"
        stream = open(number, "w" if number else "r", -1, "utf-8", errors, closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
    sys.argv = argv
    sys.exit(main(argv))


def _start(argv, environment, paths):
    process = _forks.Process(target=_call, args=(argv, environment, os.getcwd(), paths))
    with _polling:
        process.start()
    return process


def _status(process, timeout):
    """Return the exit status, or None if it is still running after this time."""
    wait([process.sentinel], timeout)
    with _polling:
        return process.exitcode


def run(argv, stdin, environment, timeout):
    """Return what `subprocess.run` would, with the output captured."""
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.NamedTemporaryFile()) for _ in range(3)]
        files[0].write(stdin)
        files[0].flush()
        process = _start(argv, environment, [each.name for each in files])
        if (status := _status(process, timeout)) is None:
            process.kill()
            raise subprocess.TimeoutExpired(argv, timeout)
        return subprocess.CompletedProcess(argv, status, files[1].read(), files[2].read())


class Started:
    """A call that goes on in the background, with the methods of `subprocess.Popen` that end it."""

    def __init__(self, argv, environment, output):
        output.touch()
        self._process = _start(argv, environment, [os.devnull, str(output), str(output)])
        self.pid, self.terminate = self._process.pid, self._process.terminate

    def poll(self):
        return _status(self._process, 0)

    def communicate(self, timeout):
        assert _status(self._process, timeout) is not None
