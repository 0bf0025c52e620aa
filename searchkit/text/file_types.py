"""Names the types of file that are read. Python's own table has the suffixes of most others."""

_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."

# By media type: the name that results show, and any others that `filetype:` takes.
RECORD_TYPE = "application/vnd.searchkit.record+json"
NAMES = {
    "text/html": "html htm",
    "application/xhtml+xml": "html xhtml htm",
    "text/plain": "txt text",
    "text/markdown": "md",
    "text/x-markdown": "md",
    "text/tab-separated-values": "tsv",
    "application/rtf": "rtf",
    "application/epub+zip": "epub",
    "message/rfc822": "eml",
    "application/msword": "doc",
    "application/vnd.ms-excel": "xls",
    "application/vnd.ms-powerpoint": "ppt",
    _OFFICE + "wordprocessingml.document": "docx",
    _OFFICE + "spreadsheetml.sheet": "xlsx",
    _OFFICE + "presentationml.presentation": "pptx",
    _OFFICE + "presentationml.slideshow": "ppsx",
    "application/vnd.ms-word.document.macroenabled.12": "docm",
    "application/vnd.ms-excel.sheet.macroenabled.12": "xlsm",
    "application/vnd.ms-powerpoint.presentation.macroenabled.12": "pptm",
    _OPEN_DOCUMENT + "text": "odt",
    _OPEN_DOCUMENT + "spreadsheet": "ods",
    _OPEN_DOCUMENT + "presentation": "odp",
}


def short_name(media_type: str) -> str:
    """Return a name such as `pdf`, which `filetype:` takes."""
    if media_type == RECORD_TYPE:
        return "record"
    return NAMES.get(media_type, media_type.rpartition("/")[2]).partition(" ")[0]
