"""Names the kinds of block that a text is made of, each one letter, and the zones of a page."""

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

# Where a passage starts: at the top of its section, at another block, or inside a long block.
OPENS_SECTION, OPENS_BLOCK, CONTINUES = "s", "b", "c"

# The zones of a web page. FRAME is its header, footer and asides; MAIN is its declared main
# content; CHOSEN is what `Content` in pages.cnf selects.
IGNORED, NAVIGATION, FRAME, BODY, MAIN, CHOSEN = range(6)
Block = tuple[str, str, str, int]  # its text, kind, anchor and zone

# A cell's column, which is negative for a row's first. With it, the columns and rows that it spans.
# Or else the number of a list's item, as text.
Place = int | list[int] | str
