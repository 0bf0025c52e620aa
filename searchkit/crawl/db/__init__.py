"""This package holds the tables of crawl.db and the SQL that reads and writes them.

Read `schema.py` first, then `database.py` and `frontier.py`.
"""
