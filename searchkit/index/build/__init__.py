"""This package turns crawled documents into terms and impacts, for either backend.

Read `analysing.py` first. `site.py` surveys the whole site, `entries.py` gathers what is known of
one document, and `impacts.py` weighs its terms.
"""
