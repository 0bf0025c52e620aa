"""How does an operator ask? One file a command: parse options, call below, print.

A command has a docstring, which is its help, `configure(parser)` and `run(args) -> exit status`.
Read `dispatch.py` first.
"""
