"""How do the rows of a catalogue or a database export become pages?

Read `table.py` first. `files.py` reads rows, and `cells.py` their values. `variants.py` makes one
row of a product's several, as `shops.py` says. `privacy.py` tells what is not public, and
`columns.py` decides what each column becomes.
`record.py` writes the result, which `extract/record.py` reads as it would any other file.
"""
