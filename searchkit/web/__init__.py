"""The web interface: one WSGI application, run as a CGI program or by searchd.

Read `application.py` first. A CGI search pays for every import, so whatever an ordinary search does
not need is imported where it is used.
"""
