def one_line(text: str) -> str:
    """Return the text with its white space collapsed and its control characters removed."""

def without_controls(text: str) -> str:
    """Return the text with no control characters but tabs and line ends."""

def bare_letters(text: str) -> str:
    """Return only the letters and digits, in lower case."""
