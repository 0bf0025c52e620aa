"""What runs for each element, letter, word and posting? These loops, compiled with Cython.

Nothing here opens a file or chooses a weight: tables, numbers and functions are handed in. Each
`.pyi` file is the interface of the `.pyx` file beside it, and a `.pxd` file is what other files of
the core use of it.

A page goes through `walker`, `links`, `passages`, `inverter`, `lists` and `merging`. A query goes
through `dictionary`, `postings`, `scoring`, `reading`, `stored`, `excerpts` and `markup`. Stored
bytes are read only through `buffers`, which checks every length.
"""
