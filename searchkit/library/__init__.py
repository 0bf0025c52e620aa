"""`searchkit.Index`: every operation on an index, for programs and for the commands.

A method checks its arguments and calls the package that does the work. Those packages import
a module when it is first named, so a program that only searches never loads the crawler.
Read `index.py` first. Whatever is public here has to keep working in every later release.
"""
