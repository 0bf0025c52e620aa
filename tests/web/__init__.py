"""Tests of the web interface, as CGI and under searchd. Read `test_cgi.py` first."""
