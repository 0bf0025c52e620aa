"""A deployed CGI program takes its modules from one file, and never a stale one."""

import re
import shutil
import subprocess
import sys

from tests.support.kit import ROOT
from tests.support.site import page


def test_a_search_reads_the_bundle_but_for_what_has_changed(kit):
    kit.crawl_files({"a.html": page("<p>An otter swims.", "Otter")})
    package = shutil.copytree(ROOT / "searchkit", kit.home / "source" / "searchkit")
    deploy = ["deploy", "--data", kit.data, "--cgi", kit.home / "cgi"]
    subprocess.run(
        [sys.executable, "-m", "searchkit", *deploy], cwd=package.parent, capture_output=True
    )

    def search():
        """Return the page, and the modules of ours that were read from their own files."""
        variables = {"GATEWAY_INTERFACE": "CGI/1.1", "QUERY_STRING": "q=otter"}
        command = [sys.executable, "-ISv", kit.home / "cgi" / "search.cgi"]
        done = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
        assert "<mark>otter</mark>" in done.stdout
        read = re.findall(rf"(?m)^# code object from '?{re.escape(str(package))}/(.*)", done.stderr)
        return done.stdout, {path.rpartition("/")[2].partition(".")[0] for path in read}

    before = {"__init__", "main", "bundle"}
    assert search()[1] == before
    source = package / "web" / "exchange.py"
    source.write_text(source.read_text().replace("noindex, nofollow", "none at all"))
    text, read = search()
    assert "X-Robots-Tag: none at all" in text and read == before | {"exchange"}
    for bundle in package.glob("__pycache__/*.bundle"):
        bundle.write_bytes(b"")
    assert "pipeline" in search()[1]
