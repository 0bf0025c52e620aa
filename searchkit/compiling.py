"""Keeps a checkout's compiled core in step with its source.

`setup.py` and the Makefile use this before anything is installed, so it imports no library.
"""

import fcntl
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from zlib import crc32

CORE = Path(__file__).with_name("core")
# A clone, a copy and a change of branch all spoil the files' times.
STAMP = CORE / f"built{EXTENSION_SUFFIXES[0]}.stamp"


def check_tools() -> None:
    """Exit with one line if something that it takes to compile is missing."""
    compiler = (os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc").split()[0]
    if not shutil.which(compiler):
        sys.exit(f"searchkit needs a C compiler ({compiler}); on Debian: apt install gcc")
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        sys.exit("searchkit needs Python's headers; on Debian: apt install python3-dev")


def checksum() -> str:
    sources = sorted(path for path in CORE.iterdir() if path.suffix in (".pyx", ".pxd", ".pxi"))
    return str(crc32(b"".join(map(Path.read_bytes, sources))))


def is_current() -> bool:
    built = (path.with_suffix(EXTENSION_SUFFIXES[0]) for path in CORE.glob("*.pyx"))
    return STAMP.exists() and STAMP.read_text() == checksum() and all(map(Path.exists, built))


def rebuild() -> bool:
    """Compile the core in place if its source has changed. Return False if that failed."""
    root = CORE.parents[1]
    with open(root / "setup.py") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if is_current():
            return True
        check_tools()
        print("searchkit: compiling the core", file=sys.stderr)
        in_venv = root / ".venv" / "bin" / "python"
        python = in_venv if in_venv.exists() else sys.executable
        command = [python, "setup.py", "-q", "build_ext", "-i"]
        return not subprocess.run(command, cwd=root, stdout=sys.stderr).returncode


if __name__ == "__main__":
    sys.exit(not rebuild())
