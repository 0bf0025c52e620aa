"""Reads a static search's files."""

import zlib


def files_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def text_of(folder):
    """Return all that the files hold, unpacked, in small letters."""
    files = files_of(folder).items()
    unpacked = (zlib.decompress(own) if name.endswith(".bin") else own for name, own in files)
    return b"\n".join(unpacked).decode(errors="replace").lower()
