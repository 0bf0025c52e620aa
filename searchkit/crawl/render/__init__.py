"""This package runs the pages whose text is made by scripts. Read `renderer.py` first.

Only `browser.py` and `tab.py` import Playwright, and only when a page needs them.
"""
