"""Tests the wheel and `make demo`. The libraries come from this environment, not from PyPI."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig

import pytest
import requests

from tests.support.kit import ROOT, SAMPLE_SITE, program

SOURCES = (
    "Makefile",
    "README.md",
    "setup.cfg",
    "setup.py",
    "pyproject.toml",
    "bin",
    "searchkit",
    "data/sample-site",
    "data/demo.py",
    "data/demo.sh",
)


@pytest.fixture
def clone(tmp_path):
    for name in SOURCES:
        target = tmp_path / "clone" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, target, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, target)
    return tmp_path / "clone"


def run(*command, **options):
    ran = subprocess.run(command, capture_output=True, text=True, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def test_a_wheel_works_outside_the_checkout(clone, tmp_path):
    """The wheel is built from the sdist, which so proves whole. Optimising would take too long."""
    environment = os.environ | {"CFLAGS": "-O0"}
    run(sys.executable, "-m", "build", "--no-isolation", cwd=clone, env=environment)
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    (wheel,) = (clone / "dist").glob("*.whl")
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        venv / "bin" / "python",
        "install",
        "--no-deps",
        "--no-index",
        wheel,
    )
    shutil.rmtree(clone)
    (next(venv.glob("lib/*/site-packages")) / "libraries.pth").write_text(
        sysconfig.get_path("purelib")
    )
    assert "view" not in os.listdir(venv / "bin")

    def searchkit(*arguments):
        return run(
            venv / "bin" / "searchkit", *arguments, cwd="/", env={"XDG_DATA_HOME": str(tmp_path)}
        )

    searchkit("crawl", SAMPLE_SITE)
    assert "compost.html" in searchkit("search", "compost")
    searchkit("lcreatedb", "second")
    assert (tmp_path / "searchkit" / "second" / "sets.cnf").exists()
    assert "ScriptAlias" in searchkit("deploy", "--cgi", tmp_path / "cgi")
    page = run(
        tmp_path / "cgi" / "search.cgi",
        env={"GATEWAY_INTERFACE": "CGI/1.1", "QUERY_STRING": "q=compost"},
    )
    assert "<mark>compost</mark>" in page and "asset=style.css" in page


@pytest.mark.parametrize("own_site", [False, True])
def test_make_demo(clone, serve, own_site):
    (clone / ".venv").symlink_to(sys.prefix)
    url = serve({"/": "<title>Tomato news</title>tomato"}).url if own_site else ""
    command = [
        program("make"),
        "--assume-old=.venv/base",
        "demo",
        "LISTEN=127.0.0.1:0",
        f"URL={url}",
    ]
    environment = {"PATH": os.environ["PATH"]}
    with subprocess.Popen(
        command,
        cwd=clone,
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's & ignores it
    ) as demo:
        try:
            printed = ""
            while "Serving" not in (line := demo.stdout.readline()):
                assert line, printed
                printed += line
            assert (url or "tomatoes.html#yellow-leaves") in printed.partition("$ bin/search")[2]
            assert "<mark>" in requests.get(line.split()[-1], {"q": "tomato"}, timeout=30).text
            login = ("editor", printed.partition("editor with ")[2].split()[0])
            console = requests.get(line.split()[-1] + "console.cgi", auth=login, timeout=30)
            assert "Crawl again" in console.text
        finally:
            os.killpg(demo.pid, signal.SIGINT)


def test_make_names_a_missing_compiler_in_one_line(clone):
    command = [program("make"), "--silent", "demo", f"PYTHON={sys.executable}", "CC=no-such-cc"]
    ran = subprocess.run(command, cwd=clone, capture_output=True, text=True)
    assert ran.returncode and "apt install gcc" in ran.stderr.splitlines()[0]
    assert not (clone / ".venv").exists()


def test_a_checkout_compiles_its_core_again_when_that_changes(clone):
    def search():
        command = [sys.executable, clone / "bin" / "search", "--help"]
        environment = os.environ | {"CC": "no-such-cc"}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert search().returncode == 0
    with open(clone / "searchkit" / "core" / "layout.pxd", "a") as file:
        file.write("# changed\n")
    assert "needs a C compiler" in search().stderr
