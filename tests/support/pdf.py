"""Builds PDFs."""

SENTENCE = "The service keeps each order for seven years and no longer."


PIXELS = bytes(range(256)).hex() * 16


SCAN = "q 612 0 0 792 0 0 cm /Im Do Q "


FIGURE = "q 200 0 0 100 72 500 cm /Im Do Q "


DIAGRAM = "72 500 90 40 re S 300 500 90 40 re S 162 520 m 300 520 l S 292 516 m 300 520 l 292 524 l f "


def line(text: str = SENTENCE, y: int = 700, size: int = 10, font: str = "F") -> str:
    return f"BT /{font} {size} Tf 72 {y} Td ({text}) Tj ET "


def build(*pages: str, catalog: str = "", on_page: str = "", trailer: str = "", extra: tuple[str, ...] = ()) -> bytes:
    """Objects 4 and on are `extra`, then come each page and its content."""
    first = 4 + len(extra)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    unmapped = "/Encoding /Identity-H /DescendantFonts [<</Subtype /CIDFontType2 /BaseFont /X>>]"
    fonts = f"/F <</Subtype /Type1 /BaseFont /Helvetica>> /X <</Subtype /Type0 /BaseFont /X {unmapped}>>"
    image = "/Subtype /Image /Width 64 /Height 64 /ColorSpace /DeviceGray /BitsPerComponent 8 /Filter /ASCIIHexDecode"
    objects = [
        f"<</Type /Catalog /Pages 2 0 R {catalog}>>",
        f"<</Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792]>>",
        f"<<{image} /Length {len(PIXELS)}>> stream\n{PIXELS}\nendstream",
        *extra,
    ]
    for content in pages:
        resources = f"/Resources <</Font <<{fonts}>> /XObject <</Im 3 0 R>>>>"
        objects.append(f"<</Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R {resources} {on_page}>>")
        objects.append(f"<</Length {len(content)}>> stream\n{content}\nendstream")
    text, table = "%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer <</Size {len(objects) + 1} /Root 1 0 R {trailer}>>\nstartxref\n{len(text)}\n%%EOF"
    return (text + table + end).encode("latin-1")
