from searchkit.core.blocks import Block, Place

class Outline:
    blocks: list[Block]
    first_heading: str
    columns: dict[int, Place]  # by block
    # The links that name a block, each as the block's number, its href and the name.
    entries: list[tuple[int, str, str]]
    # Those that end a block soon after a heading with no link: that block, the href and the text.
    links_after_heading: list[tuple[int, str, str]]
