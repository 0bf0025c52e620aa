"""The commands that publish and export the crawled pages. Read `index.py` first."""
