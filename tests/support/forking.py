"""Calls the entry point in a fork of one process that has imported it, to spare each start-up.

A call in the test's own process would share its threads, signals, locks and caches.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import searchkit
from searchkit.main import main

_EXTRAS = (
    "opensearch",
    "render.",
    "embedding.models",
    "embedding.passages",
    "vector",
    "meaning",
    "model",
    "__main",
)
_MODULES = [
    str(path.relative_to(root).with_suffix("")).replace("/", ".")
    for root in [Path(searchkit.__file__).parents[1]]
    for path in sorted(root.glob("searchkit/**/*.py"))
    if path.stem != "__init__"
]
_forks = multiprocessing.get_context("forkserver")
_LIGHT = [name for name in _MODULES if not any(extra in name for extra in _EXTRAS)]
_forks.set_forkserver_preload([__name__, "tabulate", *_LIGHT, "tests.support.warming"])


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


def run(argv, stdin, environment, timeout):
    """Return what `subprocess.run` would, with the output captured."""
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.NamedTemporaryFile()) for _ in range(3)]
        files[0].write(stdin)
        files[0].flush()
        paths = [each.name for each in files]
        process = _forks.Process(target=_call, args=(argv, environment, os.getcwd(), paths))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(argv, timeout)
        return subprocess.CompletedProcess(argv, process.exitcode, files[1].read(), files[2].read())


class Started:
    """A call that goes on in the background, with the methods of `subprocess.Popen` that end it."""

    def __init__(self, argv, environment, output):
        output.touch()
        paths = [os.devnull, str(output), str(output)]
        self._process = _forks.Process(target=_call, args=(argv, environment, os.getcwd(), paths))
        self._process.start()
        self.pid, self.terminate = self._process.pid, self._process.terminate

    def poll(self):
        return self._process.exitcode

    def communicate(self, timeout):
        self._process.join(timeout)
        assert not self._process.is_alive()
