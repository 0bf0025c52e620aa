"""How are files kept safe? SQLite files, their format versions, locks and whole-file replacement.

Nothing here knows what a database holds. Read `databases.py` first, then `locks.py`.
"""
