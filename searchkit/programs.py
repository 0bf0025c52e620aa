"""Lists the commands and the CGI programs.

These tables drive dispatch, the links that `deploy` makes, the help and the command reference.
"""

# group: {name: its module in `searchkit.commands`}. A module's docstring is its help.
COMMANDS = {
    "Crawl": {
        "crawl": "crawling.crawl",
        "robot": "crawling.robot",
        "push": "crawling.push",
        "records": "crawling.records",
        "spider": "crawling.spider",
        "list_links": "crawling.list_links",
    },
    "Index": {
        "index": "indexing.index",
        "deltamerge": "indexing.index",
        "static": "indexing.static",
        "dump": "indexing.dump",
    },
    "Search": {
        "search": "searching.search",
        "searchd": "searching.searchd",
        "asearchd": "searching.searchd",
        "mcp": "searching.mcp",
        "evaluate": "searching.evaluate",
    },
    "Administer": {
        "view": "inspecting.view",
        "why": "inspecting.why",
        "remove": "curating.remove",
        "pin": "curating.pin",
        "synonyms": "curating.synonyms",
        "mend": "curating.mend",
        "bonus": "curating.bonus",
        "change_bonus": "curating.change_bonus",
        "add_commercials": "curating.add_commercials",
        "remove_commercials": "curating.remove_commercials",
        "commercials": "curating.commercials",
        "proposals": "curating.proposals",
        "status": "inspecting.status",
        "vagabond_daemon": "operating.vagabond_daemon",
        "stop_daemon": "operating.stop_daemon",
        "lcreatedb": "operating.lcreatedb",
        "stortool": "operating.stortool",
        "sitechk": "inspecting.sitechk",
        "servrep": "inspecting.servrep",
        "sestat": "inspecting.sestat",
        "logsplit": "inspecting.logsplit",
        "locwatch": "operating.locwatch",
        "deploy": "operating.deploy",
        "admin_password": "operating.admin_password",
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
    "indexnow.cgi": ("indexnow", "json"),
    "console.cgi": ("console", "html"),
    **{f"{report}.cgi": (report, "") for report in REPORTS},
}

# locwatch's User-Agent. Its searches bypass the response cache and the query log.
MONITOR_AGENT = "searchkit-locwatch"

# The program that takes pages over HTTP, which only searchd has, and its limit on a body.
PAGES, LARGEST_PAGES = "pages.cgi", 16 << 20
