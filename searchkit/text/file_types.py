"""Gives media types their short names."""

_BY_ENDING = {
    "html": "html",
    "xhtml+xml": "html",
    "/plain": "txt",
    "markdown": "md",
    "wordprocessingml.document": "docx",
    "spreadsheetml.sheet": "xlsx",
    "presentationml.presentation": "pptx",
    "opendocument.text": "odt",
    "opendocument.spreadsheet": "ods",
    "opendocument.presentation": "odp",
    "msword": "doc",
    "ms-excel": "xls",
    "ms-powerpoint": "ppt",
    "epub+zip": "epub",
    "rfc822": "eml",
    "tab-separated-values": "tsv",
}


def short_name(media_type: str) -> str:
    """Return a name such as `pdf`, which `filetype:` takes."""
    named = (name for ending, name in _BY_ENDING.items() if media_type.endswith(ending))
    return next(named, media_type.rpartition("/")[2])
