"""Fetchers get the bytes at an address, over HTTP or from a folder.

Read `fetcher.py` first, then `http.py`.
"""
