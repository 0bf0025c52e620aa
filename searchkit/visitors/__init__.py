"""What do visitors leave behind? The query log, the response cache and their proposals.

The web server's user writes these, and only in the web folder: read `web_folder.py` first.
The logins of the report pages are here too. A CGI search loads several of these modules, so they
import little.
"""
