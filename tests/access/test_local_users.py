"""Files on the machine: who may read ours, and who may read those that we crawl."""

import os
import subprocess

import pytest
import requests

from tests.support.kit import BASE, free_port, needs, program
from tests.support.rows import URL
from tests.support.servers import as_user
from tests.support.site import page


def readable_by(user, folder):
    needs(os.geteuid() == 0, "root")
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    tries = (subprocess.run(["test", "-r", path], **as_user(user)) for path in files)
    return [path.name for path, ran in zip(files, tries, strict=True) if not ran.returncode]


@pytest.mark.parametrize("closing", ["rule", "row", "login", "file"])
def test_no_other_user_can_read_an_index_that_has_a_closed_page(public_kit, closing):
    kit = public_kit.crawl_files({"a.html": page("severance"), "b.html": page("lunch")})
    kit.run("index", "--rebuild")
    assert "search.db" in readable_by("nobody", kit.index)
    if closing == "row":
        kit.run("records", "-", "--url", URL, stdin="id,name,readers\n1,Merger,ann\n")
    elif closing == "rule":
        kit.configure("access.cnf", f"Restrict {BASE}a ann")
        kit.run("search", "lunch")
    elif closing == "login":
        kit.configure("searchd.cnf", "RequireUser yes")
        kit.run("status")
    else:
        (kit.files / "a.html").chmod(0o600)
        kit.run("crawl")
    assert readable_by("nobody", kit.index) == []
    assert "only the index's owner can read it" in kit.run("status").stdout
    kit.run("dump", "--format", "pages", kit.home / "dump")
    assert readable_by("nobody", kit.home / "dump") == []
    kit.run("deploy", "--bin", kit.home / "bin", "--web-group", "www-data", status=None)
    kit.run("index", "--rebuild")
    assert readable_by("nobody", kit.index) == []
    assert "search.db" in readable_by("www-data", kit.index)
    assert {path.stat().st_mode & 0o777 for path in kit.index.glob("generations/*")} == {0o640}


@pytest.mark.parametrize("closes_later", [False, True])
def test_searchd_as_another_user_goes_on_serving(public_kit, checkout, closes_later):
    kit, (root, python) = public_kit, checkout
    rows = "id,name,readers\n1,Kettle,\n2,Kettle,{}\n"
    kit.run("records", "-", "--url", URL, stdin=rows.format("" if closes_later else "ann"))
    address = f"127.0.0.1:{free_port()}"
    command = [python, root / "bin" / "searchd", "-D", "--user", "www-data", "--listen", address]
    subprocess.run(command, check=True, env={"SEARCHKIT_DATA": str(kit.data)})
    kit.run("records", "-", stdin=rows.format("ann"))
    assert requests.get(f"http://{address}/?q=kettle&format=json", timeout=60).json()["total"] == 1
    assert readable_by("nobody", kit.index) == []


def test_an_access_control_list_counts_as_a_mode_does(kit):
    lists = {
        "denied.html": "u:daemon:---",
        "group.html": "g:daemon:---",
        "under": "u:daemon:---",
        "granted.html": "u:daemon:rw-",
    }
    names = "denied group under/a granted plain".split()
    kit.crawl_files({f"{name}.html": page(f"otter {name}") for name in names})
    for name, entry in lists.items():
        subprocess.run([program("setfacl"), "-m", entry, kit.files / name], check=True)
    assert "Only the shell can find 3 pages" in kit.run("crawl").stdout
    assert sorted(kit.found("otter", "--as", "ann")) == ["/granted.html", "/plain.html"]
    subprocess.run(["setfacl", "-m", "u:daemon:---,g:daemon:---", kit.files], check=True)
    kit.run("crawl")
    assert len(kit.found("otter", "--as", "ann")) == 5


def test_an_access_control_list_does_not_keep_the_folder_open(public_kit):
    kit = public_kit.crawl_files({"a.html": page("severance")})
    subprocess.run([program("setfacl"), "-R", "-m", "u:nobody:rX", kit.index], check=True)
    kit.configure("access.cnf", f"Restrict {BASE}a ann")
    kit.run("deploy", "--bin", kit.home / "bin", "--web-group", "www-data", status=None)
    assert readable_by("nobody", kit.index) == []
