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
        "searchd": "searchd",
        "asearchd": "searchd",
        "evaluate": "evaluate",
    },
    "Administer": {
        "view": "view",
        "why": "why",
        "remove": "remove",
        "pin": "pin",
        "bonus": "bonus",
        "change_bonus": "change_bonus",
        "add_commercials": "add_commercials",
        "remove_commercials": "remove_commercials",
        "commercials": "commercials",
        "proposals": "proposals",
        "status": "status",
        "vagabond_daemon": "vagabond_daemon",
        "stop_daemon": "stop_daemon",
        "lcreatedb": "lcreatedb",
        "stortool": "stortool",
        "sitechk": "sitechk",
        "servrep": "servrep",
        "sestat": "sestat",
        "logsplit": "logsplit",
        "locwatch": "locwatch",
        "deploy": "deploy",
        "admin_password": "admin_password",
    },
}
MODULES = {name: module for group in COMMANDS.values() for name, module in group.items()}

REPORTS = ("sitechk", "servrep", "sestat")
# name: (its view, its format). Any front end also shows a visitor's views, by `view=`.
CGI_PROGRAMS = {
    "search.cgi": ("search", ""),
    "shtml.cgi": ("search", "html"),
    "sxml.cgi": ("search", "xml"),
    "suggest.cgi": ("suggest", "json"),
    "addurl.cgi": ("addurl", ""),
    "checkurl.cgi": ("checkurl", ""),
    **{f"{report}.cgi": (report, "") for report in REPORTS},
}

# locwatch's User-Agent. Its searches pass the cache by, and are not counted.
MONITOR_AGENT = "searchkit-locwatch"
