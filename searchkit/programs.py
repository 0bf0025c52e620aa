"""Lists the commands and the CGI programs.

These tables drive dispatch, the links that `deploy` makes, the help and the command reference.
"""

# By group, in the order of the help. Each has the module of its name in `searchkit.commands`.
COMMANDS = {
    "Crawl": "crawl robot push records spider list_links".split(),
    "Index": "index deltamerge static dump".split(),
    "Search": "search searchd asearchd mcp evaluate".split(),
    "Administer": """
        view why remove pin synonyms mend bonus change_bonus
        add_commercials remove_commercials commercials proposals
        status vagabond_daemon stop_daemon lcreatedb stortool
        sitechk servrep sestat logsplit locwatch deploy admin_password
    """.split(),
}
ALIASES = {"deltamerge": "index", "asearchd": "searchd"}
# A command that shares another's module: the name of that other.
TWINS = {
    "robot": "crawl",
    "spider": "crawl",
    "bonus": "change_bonus",
    "add_commercials": "commercials",
    "remove_commercials": "commercials",
    "stop_daemon": "vagabond_daemon",
    "lcreatedb": "stortool",
    "servrep": "sitechk",
}
MODULES = {name: (ALIASES | TWINS).get(name, name) for names in COMMANDS.values() for name in names}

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
