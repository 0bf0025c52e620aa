"""The command line: one file for each command, in packages by subject.

A command's docstring is its --help. `configure(parser)` declares its options. `run(index, args)`
calls `searchkit.Index` or one typed function, prints the result and returns the exit status. The
table in `searchkit/programs.py` maps names to files. Read `dispatch.py` first.
"""
