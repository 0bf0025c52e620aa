"""For cron: try searches, and mail once when one fails and once when it is back.

  FailRecipients oncall@example.org
  RestoreRecipients oncall@example.org
  Smtp localhost:25
  Server https://www.example.org {
      IP 192.0.2.7                              // optional: try this machine, not what DNS says
      Path "/search/search.cgi?q=contact" 3     // at least 3 results
  }

Exits 1 while a search fails.
"""

from argparse import Namespace

from searchkit import Index
from searchkit.admin.locwatch import watch_once
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.config.locwatch import read_watch


def configure(parser: Parser) -> None:
    parser.add_argument("-f", dest="config", required=True, metavar="CONFIG")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    faults = watch_once(read_watch(args.config), args.config, args.folder.data)
    rows = (
        {"search": str(probe), "ok": not fault, "state": fault or "works"}
        for probe, fault in faults.items()
    )
    console.print_rows(args, rows, "search", "state")
    return 1 if any(faults.values()) else 0
