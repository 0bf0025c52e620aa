from searchkit.core.blocks import Block

class Outline:
    blocks: list[Block]
    first_heading: str
    columns: dict[int, int]  # by block: see `Document.columns`
    # The links that name a block, each as the block's number, its href and the name.
    entries: list[tuple[int, str, str]]
    # Those that end a block soon after a heading with no link: that block, the href and the text.
    links_after_heading: list[tuple[int, str, str]]
