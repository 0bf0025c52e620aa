"""What should a search find? Turns the documents of crawl.db into the search index.

Read `publish.py` first. `strengths.py` holds the index's half of the ranking.
"""
