"""What does a fetched file say? Each format's reader turns bytes into one `Document`.

Read `document.py` first, then `formats.py`.
"""
