def lower(text: str) -> str:
    """Return the text without case, ligatures or invisible joiners, but with its accents."""

def fold(text: str) -> str:
    """Return the text without case or accents."""

def with_counted_digits(text: str) -> str:
    """Put before each whole number the count of its digits, so that it sorts by its value."""
