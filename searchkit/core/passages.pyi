def first_blocks(
    kinds: str, blocks: list[str], anchors: list[str], usual_length: int, longest_block: int
) -> list[int]:
    """Return where passages start. Each lies within one section, and a longer block is alone."""
