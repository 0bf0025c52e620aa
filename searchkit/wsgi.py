"""Offers the web interface to any WSGI server.

It serves the data folder and the index that SEARCHKIT_DATA and SEARCHKIT_INDEX name.
"""

from searchkit.console import read_only
from searchkit.web.application import Application

application = Application(read_only)
