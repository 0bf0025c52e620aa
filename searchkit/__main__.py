"""Runs `python -m searchkit COMMAND`."""

import sys

from searchkit.main import main

if __name__ == "__main__":
    sys.exit(main(["searchkit", *sys.argv[1:]]))
