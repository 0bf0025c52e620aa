"""How do the rows of a catalogue or a database export become pages?

Read `table.py` first. `files.py` reads rows, `columns.py` decides what each column becomes, and
`extract/record.py` reads the result as it would any other file.
"""
