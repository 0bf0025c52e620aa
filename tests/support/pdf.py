"""Writes small, valid PDF files."""

import io

import pypdfium2


def pdf(pages, title=None, annotations="", objects_after=(), form=""):
    """Return the bytes of a PDF file. Each page is a list of lines."""
    kids = " ".join(f"{5 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [{form}] >> >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        f"<< /Title ({title or ''}) /ModDate (D:20240131100000+01'00') >>",
    ]
    for at, lines in enumerate(pages):
        text = (
            "BT /F1 12 Tf 14 TL 72 720 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        )
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {6 + 2 * at} 0 R "
            f"/Annots [{annotations}] /Resources << /Font << /F1 3 0 R >> >> >>",
            f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
        ]
    objects += objects_after
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = (
        f"trailer\n<< /Size {size} /Root 1 0 R /Info 4 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    )
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode("latin-1")


def scanned(body, rotation=0):
    """Return a PDF with a picture of each page of this one, and no text."""
    scan, written = pypdfium2.PdfDocument.new(), io.BytesIO()
    for original in pypdfium2.PdfDocument(body):
        picture, size = (
            pypdfium2.PdfImage.new(scan),
            original.get_size()[:: -1 if rotation % 180 else 1],
        )
        picture.set_bitmap(original.render(scale=2, rotation=rotation, grayscale=True))
        picture.set_matrix(pypdfium2.PdfMatrix().scale(*size))
        page = scan.new_page(*size)
        page.insert_obj(picture)
        page.gen_content()
    scan.save(written)
    return written.getvalue()
