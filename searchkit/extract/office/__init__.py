"""This package reads the files of an office: Microsoft's, OpenDocument, CSV, EPUB and mail.

Each reader fills a `Builder`, from `building.py`. Libraries are imported when a file needs them.
`ooxml.py` and `compound.py` take out what a file hides, before `microsoft.py` reads it.
"""
