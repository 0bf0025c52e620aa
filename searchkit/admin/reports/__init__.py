"""What do the reports say? Their figures, for the commands and the web pages alike.

`crawls.py` serves `sitechk` and `servrep`, `queries.py` serves `sestat`, and `storage.py` serves
`stortool`. Each stands alone; `crawls.py` is a short one to read first.
"""
