"""The commands that report on an index, its crawls and its logs. Read `status.py` first."""
