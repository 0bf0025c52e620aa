"""A search engine for a site or an intranet. Read `main.py` first, then docs/architecture.md.

The only Python interface on offer is `searchkit.wsgi:application`.
"""

__version__ = "0.1.0"
