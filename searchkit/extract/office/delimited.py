"""Reads CSV, and its kin with semicolons or tabs."""

import csv
import io
import re

from searchkit.extract.document import Document
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.office.building import Builder


def read_csv(original: Original, options: ReadOptions) -> Document:
    text = re.sub(r"\Asep=.\r?\n", "", original.plain_text())  # Excel's hint
    delimiter = max("\t;,|", key=re.sub(r'"[^"]*"', "", text[:4_000]).count)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # a stray quote takes in the rest
    with Builder(original, options) as builder:
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter):
            builder.add_row(map(str.strip, row))
    return builder.document


FORMAT = Format(
    ("text/csv", "application/csv", "text/tab-separated-values"),
    read_csv,
    revision=2,
    can_be_cut=True,
)
