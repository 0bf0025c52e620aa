"""Runs stock web servers on loopback, as an unprivileged user."""

import os
import pwd
import shutil
import subprocess
import sys
import sysconfig
from contextlib import contextmanager
from pathlib import Path

from tests.support.kit import ROOT, free_port, is_listening, needs, program, wait_until

WEB_USER = "www-data"
_APACHE_MODULES = "mpm_prefork authz_core alias cgi env auth_basic authn_core authn_file authz_user"


def as_user(name):
    """Return the keyword arguments that make subprocess run a command as this user."""
    account = pwd.getpwnam(name)
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


_NOT_NEEDED = """
    *.pth pip playwright grpc* *mypy* cryptography pygments Cython onnxruntime numpy* tokenizers
    hf_xet atheris* *fuzzer* pagefind* twisted scrapy opensearch* google setuptools
"""


def public_checkout(place):
    """Copy the checkout to where every user can run it, and return a Python for the copy.

    The checkout itself, and its Python, may be in a private home folder.
    """
    needs(os.geteuid() == 0, "root, to run servers as another user")
    version = f"python{sys.version_info[0]}.{sys.version_info[1]}"
    python = needs(shutil.which(version, path="/usr/bin:/usr/local/bin"), f"the system's {version}")
    for name in ("bin", "cgi-bin", "searchkit"):
        shutil.copytree(ROOT / name, place / name, symlinks=True)
    shutil.copy(ROOT / "setup.cfg", place)
    tools = shutil.ignore_patterns(*_NOT_NEEDED.split())
    packages = place / ".venv" / "lib" / version / "site-packages"
    shutil.copytree(sysconfig.get_path("purelib"), packages, ignore=tools)
    subprocess.run(["chmod", "-R", "a+rX", place], check=True)
    return python


def checkout_lines(server, checkout, data):
    """Return the configuration that an operator would write to serve a checkout's cgi-bin/."""
    if server == "lighttpd":
        return f"""
            server.modules += ("mod_setenv", "mod_alias", "mod_cgi")
            setenv.add-environment = ("SEARCHKIT_DATA" => "{data}")
            alias.url = ("/search/" => "{checkout}/cgi-bin/")
            cgi.assign = (".cgi" => "")
        """
    return f"""
        SetEnv SEARCHKIT_DATA "{data}"
        ScriptAlias "/search/" "{checkout}/cgi-bin/"
    """


def _lighttpd(place, port, lines):
    text = f"""
        server.document-root = "{place}"
        server.bind = "127.0.0.1"
        server.port = {port}
        server.username = "{WEB_USER}"
        server.groupname = "{WEB_USER}"
        {lines}
    """
    return text, [program("lighttpd"), "-D", "-f"]


def _apache(place, port, lines):
    modules = (
        f"LoadModule {m}_module /usr/lib/apache2/modules/mod_{m}.so"
        for m in _APACHE_MODULES.split()
    )
    text = f"""
        ServerRoot "{place}"
        ServerName localhost
        Listen 127.0.0.1:{port}
        PidFile "{place}/apache.pid"
        ErrorLog "{place}/error.log"
        User {WEB_USER}
        Group {WEB_USER}
        {os.linesep.join(modules)}
        <Directory />
            Options SymLinksIfOwnerMatch
        </Directory>
        {lines}
    """
    return text, [program("apache2"), "-DFOREGROUND", "-f"]


def _nginx(place, port, lines):
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    text = f"""
        daemon off;
        user {WEB_USER};
        pid {place}/nginx.pid;
        events {{}}
        http {{
            access_log off;
            {" ".join(f"{kind}_temp_path {place}/{kind};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port};
                {lines}
            }}
        }}
    """
    return text, [program("nginx"), "-e", "stderr", "-c"]


@contextmanager
def web_server(name, place, lines):
    """Run lighttpd, Apache or nginx with these lines, and yield the URL of /search/."""
    port, place = free_port(), Path(place, name)
    place.mkdir(exist_ok=True)
    text, command = {"lighttpd": _lighttpd, "apache": _apache, "nginx": _nginx}[name](
        place, port, lines
    )
    (place / "server.conf").write_text(text)
    process = subprocess.Popen([*command, place / "server.conf"], env={}, start_new_session=True)
    try:
        wait_until(lambda: process.poll() is not None or is_listening(port))
        assert process.poll() is None, f"{name} did not start"
        yield f"http://127.0.0.1:{port}/search/"
    finally:
        process.terminate()
        process.wait(30)
