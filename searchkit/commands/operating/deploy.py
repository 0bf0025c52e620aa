"""Write the commands and the CGI programs into folders of your choice.

One script gets this Python, this data folder and this index built in; every other name is a link
to it. Run it again after adding a front end. It also prints the lines for Apache, lighttpd, nginx,
cron, systemd and init. Exits 1 if the web server's group cannot reach something.
"""

import os
import sys
from argparse import Namespace
from pathlib import Path

from searchkit import layout
from searchkit.admin.services import permissions
from searchkit.admin.services.deployment import RECIPES, Deployment, import_paths
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.errors import UsageError


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("--bin", metavar="DIR", help="for the script and the commands")
    add("--cgi", metavar="DIR", help="for the CGI programs")
    add(
        "--web-group",
        metavar="G",
        help="the web server's group, which gets each index's web folder",
    )
    add(
        "--url-path",
        default="/search",
        metavar="PATH",
        help="where the site shows the search (default: /search)",
    )
    add(
        "--print",
        dest="recipe",
        choices=RECIPES,
        metavar="WHAT",
        help=f"write nothing, and print one of: {', '.join(RECIPES)}",
    )


def run(args: Namespace) -> int:
    if not args.bin and not args.cgi:
        raise UsageError(
            "name the folders, as in: deploy --bin /srv/search/bin --cgi /srv/search/cgi"
        )
    folders = [Path(os.path.abspath(path)) if path else None for path in (args.bin, args.cgi)]
    url_path = "/" + args.url_path.strip("/")
    if not url_path.replace("/", "").replace("-", "").replace("_", "").isalnum():
        raise UsageError("--url-path is a plain path, such as /search")
    deployment = Deployment(args.folder, folders[0], folders[1], url_path)
    group = permissions.group_id(args.web_group) if args.web_group else None
    deployment.check()
    if args.recipe:
        print(deployment.recipe(args.recipe), end="")
        return 0
    if deployment.serves_another():
        console.warn(
            args, f"warning: these programs served another index, and now {args.folder.path}"
        )
    deployment.write()
    if args.web_group:
        for folder in {
            each.name: each for each in (args.folder, *layout.all_indexes(args.folder.data))
        }.values():
            permissions.share(folder, args.web_group)
    console.say(args, f"# Wrote {deployment.script} and {len(deployment.links())} links to it.\n")
    console.say(args, "\n".join(map(deployment.recipe, RECIPES)))
    if group is None:
        return 0
    needed = [str(deployment.script), str(deployment.cgi or "/"), args.folder.path, sys.executable]
    closed = permissions.closed_folders(needed + import_paths(), group)
    for path in closed:
        console.warn(
            args,
            f"the group {args.web_group} cannot enter {path}; "
            "run chmod o+x on it, or install elsewhere",
        )
    return 1 if closed else 0
