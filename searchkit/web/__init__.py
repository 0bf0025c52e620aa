"""The web interface: one WSGI application, run as a CGI program or by searchd.

Read `application.py` first. It hands a `Visit` to one of the views in `pages/`, which fill in
templates through `rendering.py`. `searchd.py` runs the application in resident workers.
A CGI search pays for every import, so whatever an ordinary search does not need is imported where
it is used.
"""
