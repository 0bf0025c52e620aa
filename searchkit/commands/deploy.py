"""Write the commands and the CGI programs into folders of your choice.

One script gets this Python, this data folder and this index built in; every other name is a link
to it. Run it again after adding a front end. It also prints the lines for Apache, lighttpd, nginx,
cron, systemd and init. Exits 1 if the web server's group cannot reach something.
"""

import os
from argparse import Namespace
from pathlib import Path

from searchkit import Index, UsageError, local_users
from searchkit.admin.deployment import RECIPES, Deployment
from searchkit.commands import console
from searchkit.commands.options import Parser


def configure(parser: Parser) -> None:
    parser.option("--bin DIR", "for the script and the commands")
    parser.option("--cgi DIR", "for the CGI programs")
    parser.option("--web-group G", "the web server's group, which gets each index's web folder")
    parser.option(
        "--url-path PATH", "where the site shows the search (default: /search)", default="/search"
    )
    parser.option(
        "--print WHAT",
        f"write nothing, and print one of: {', '.join(RECIPES)}",
        dest="recipe",
        choices=RECIPES,
    )


def run(index: Index, args: Namespace) -> int:
    if not args.bin and not args.cgi:
        cure = "name them, as in: deploy --bin /srv/search/bin --cgi /srv/search/cgi"
        raise UsageError("there are no folders to write to", cure)
    folders = [Path(os.path.abspath(path)) if path else None for path in (args.bin, args.cgi)]
    deployment = Deployment(args.folder, folders[0], folders[1], "/" + args.url_path.strip("/"))
    deployment.check(args.web_group)
    local_users.keep_out(args.folder)
    if args.recipe:
        print(deployment.recipe(args.recipe), end="")
        return 0
    if deployment.serves_another():
        console.warnings(args, [f"these programs served another index, and now {index.path}"])
    deployment.write()
    closed = deployment.share_with(args.web_group) if args.web_group else []
    console.say(args, f"# Wrote {deployment.script} and {len(deployment.links())} links to it.\n")
    console.say(args, "\n".join(map(deployment.recipe, RECIPES)))
    for path in closed:
        cure = "run chmod o+x on it, or install elsewhere"
        console.warn(args, f"the group {args.web_group} cannot enter {path}; {cure}")
    return 1 if closed else 0
