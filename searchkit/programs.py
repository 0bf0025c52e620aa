"""The one table of names. It drives dispatch, the links, the help and the command reference."""

# group: {name: its module in `searchkit.commands`}. A module's docstring is its help.
COMMANDS = {
    "Crawl": {
        "crawl": "crawl",
        "robot": "robot",
        "spider": "spider",
        "list_links": "list_links",
    },
    "Index": {
        "index": "index",
        "deltamerge": "index",
        "dump": "dump",
    },
    "Search": {
        "search": "search",
        "evaluate": "evaluate",
    },
    "Administer": {
        "view": "view",
        "why": "why",
        "lcreatedb": "lcreatedb",
    },
}
MODULES = {name: module for group in COMMANDS.values() for name, module in group.items()}

CGI_PROGRAMS: tuple[str, ...] = ()
