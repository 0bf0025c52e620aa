"""The command line: a file for each command, which `searchkit/programs.py` lists.

A file's docstring is its --help. `configure(parser)` declares the options. `run(index, args)` calls
`searchkit.Index` or one typed function, prints the result and returns the exit status.

A twin, such as `stop_daemon` of `vagabond_daemon`, is in the other's file as `configure_NAME` and
`run_NAME`, whose docstring is its --help.

`dispatch.py`, `options.py` and `console.py` serve all commands. Read `dispatch.py` first.
"""
