"""Names the kinds of block that a document's text is made of. Each is stored as one letter."""

BLOCK_END = "\x1e"  # between blocks, which hold no control characters

HEADINGS = "123456"
PARAGRAPH = "p"
CODE = "c"
ITEM = "i"
TERM = "t"  # a term that is being defined
DEFINITION = "d"
QUOTE = "q"
ROW = "r"  # the first text of a table row
CELL = "e"  # any later text of the row
LINK = "a"  # nothing but a link, as in a table of contents
