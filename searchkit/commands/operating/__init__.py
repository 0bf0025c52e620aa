"""The commands that install, back up and watch over an index. Read `deploy.py` first."""
