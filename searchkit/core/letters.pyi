def lower(text: str) -> str:
    """Return the text without case, ligatures or invisible joiners, but with its accents."""

def fold(text: str) -> str:
    """Return the text without case or accents."""
