"""PDF: text by page, with form fields and annotations, and pictures of whatever text can't convey."""

import ctypes
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from jurat.artifact.document import Document, Writer, check_length, label
from jurat.artifact.readers.formatting import Effects, render, wrap
from jurat.artifact.readers.images import MAX_IMAGES
from jurat.artifact.readers.pdf_formatting import effects_of
from jurat.artifact.readers.pdf_graphics import Graphics, graphics_of, page_image
from jurat.artifact.readers.pdf_text import PageLayout, PdfLine, read_lines, title_key
from jurat.common.errors import InputError

MAX_PAGES = 5000

_STAMP = 200
"""A page that is mostly image and has fewer characters than this is a scan with a page number or a stamp on it."""
_PROPERTIES = (
    "title",
    "id",
    "owner",
    "type",
    "artifact_type",
    "version",
    "risk",
    "risk_level",
    "author",
    "author_model",
)
_NO_TITLE = {"untitled", "(anonymous)", "(unspecified)"}
_TEXT_MARKUP = {
    raw.FPDF_ANNOT_LINK,
    raw.FPDF_ANNOT_POPUP,
    raw.FPDF_ANNOT_HIGHLIGHT,
    raw.FPDF_ANNOT_UNDERLINE,
    raw.FPDF_ANNOT_STRIKEOUT,
    raw.FPDF_ANNOT_SQUIGGLY,
}
_PDFIUM = threading.Lock()
"""PDFium crashes if two threads call it at once, even for different files."""


@dataclass
class _PdfPage:
    lines: list[PdfLine] = field(default_factory=list)
    undecoded: bool = False
    notes: list[str] = field(default_factory=list)
    damaged: bool = False


def read(data: bytes, name: str) -> Document:
    with _PDFIUM:
        try:
            with closing(pdfium.PdfDocument(data)) as pdf:
                return _read(pdf, name)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise InputError(f"{name}: the PDF is encrypted. Save a copy with no password.") from None
            raise InputError(f"{name}: damaged, or not a PDF") from None


def _read(pdf: pdfium.PdfDocument, name: str) -> Document:
    if len(pdf) > MAX_PAGES:
        raise InputError(f"{name}: {len(pdf):,} pages is past the limit of {MAX_PAGES:,}")
    writer = Writer(name)
    if pdf.get_formtype() in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND):
        writer.skip("an XFA form", text=True)
    else:
        pdf.init_forms()
    pages, characters = [], 0
    for index in range(len(pdf)):
        pages.append(_read_page(pdf, index, writer))
        characters += sum(len(line.text) for line in pages[-1].lines)
        check_length(characters, name)
    if not any((page.lines and not page.undecoded) or page.notes for page in pages):
        cause = "its fonts don't say what their characters are" if characters else "its pages are images or blank"
        raise InputError(f"{name}: the PDF has no text that can be read: {cause}. Run OCR on it first.")

    layout, outline, seen = PageLayout([page.lines for page in pages]), _outline(pdf), set[object]()
    for index, page in enumerate(pages):
        writer.page = index + 1
        if page.damaged:
            continue
        with closing(pdf[index]) as sheet:
            pictures = _pictures(sheet, page, seen, writer)
        for lines, level in layout.blocks(page.lines, outline[index]):
            while pictures and pictures[-1][0] > lines[0].base:
                _show(writer, *pictures.pop()[1:])
            text, hidden = render(("\n" if level is None else " ").join(line.text for line in lines))
            writer.add(re.sub(r"\n\s*\n", "\n", text), level=level)
            writer.add_hidden(hidden)
        while pictures:
            _show(writer, *pictures.pop()[1:])
        for note in page.notes:
            text, hidden = render(note)
            writer.add(text)
            writer.add_hidden(hidden)
    for index in range(pdf.count_attachments()):
        attached = _string(raw.FPDFAttachment_GetName, raw.FPDFDoc_GetAttachment(pdf, index))
        writer.skip(f"the attached file {label(attached)}", text=True)
    writer.document.fields = list(_properties(pdf))
    return writer.finish()


def _read_page(pdf: pdfium.PdfDocument, index: int, writer: Writer) -> _PdfPage:
    try:
        with closing(pdf[index]) as sheet:
            text_page = sheet.get_textpage()
            lines, undecoded = read_lines(text_page, effects_of(sheet, text_page))
            return _PdfPage(lines, undecoded, list(_annotations(pdf, sheet, f"page {index + 1}", writer)))
    except pdfium.PdfiumError:
        writer.skip(f"page {index + 1}, which is damaged", text=True)
        return _PdfPage(damaged=True)


def _pictures(
    sheet: pdfium.PdfPage, page: _PdfPage, seen: set[object], writer: Writer
) -> list[tuple[float, str, bytes, bool]]:
    """Each picture's height on the page, marker and data, and whether it may hold text. The lowest comes first."""
    unreadable = page.undecoded or not page.lines
    graphics = Graphics() if unreadable else graphics_of(sheet, sheet.get_textpage(), seen)
    scanned = unreadable or (graphics.covered > 0.5 and sum(len(line.text) for line in page.lines) < _STAMP)
    if not scanned and graphics.whole_page_at is None:
        return [(top, "[image]", data, False) for top, data in sorted(graphics.images)]
    if len(writer.document.pictures) >= MAX_IMAGES:
        what = f"the picture of page {writer.page}: past the limit of {MAX_IMAGES} images"
        if scanned:
            writer.skip(what, text=True)
        else:
            writer.document.unseen.append(what)
        return []
    data = page_image(sheet)
    marker = f"[image of page {writer.page}]"
    return [(graphics.whole_page_at or float("inf"), marker, data, scanned)] if data else []


def _show(writer: Writer, marker: str, data: bytes, may_hold_text: bool) -> None:
    writer.add(marker, marker=True)
    writer.attach(f"on page {writer.page}", data, may_hold_text=may_hold_text)


def _annotations(pdf: pdfium.PdfDocument, sheet: pdfium.PdfPage, place: str, writer: Writer) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(sheet)):
        note = raw.FPDFPage_GetAnnot(sheet, index)
        try:
            kind = raw.FPDFAnnot_GetSubtype(note)
            words = _string(raw.FPDFAnnot_GetStringValue, note, b"Contents").strip()
            is_hidden = bool(raw.FPDFAnnot_GetFlags(note) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW))
            if kind == raw.FPDF_ANNOT_WIDGET:
                yield from (wrap(entry, Effects(hidden=is_hidden)) for entry in _field(pdf, note))
            elif kind == raw.FPDF_ANNOT_FILEATTACHMENT:
                writer.skip(f"a file attached to {place}", text=True)
            elif words and kind not in (raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_LINK):
                yield wrap(f"[annotation] {words}", Effects(hidden=is_hidden))
            elif kind not in _TEXT_MARKUP:
                subtype = label(_string(raw.FPDFAnnot_GetStringValue, note, b"Subtype"))
                if kind == raw.FPDF_ANNOT_FREETEXT:
                    writer.skip(f"an annotation on {place} ({subtype})", text=True)
                else:  # a stamp may say "Rejected", and ink may cross a page out
                    writer.document.unseen.append(f"an annotation on {place} ({subtype})")
        finally:
            raw.FPDFPage_CloseAnnot(note)


def _field(pdf: pdfium.PdfDocument, widget: Any) -> Iterator[str]:
    form = pdf.formenv
    name = form and _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
    value = form and _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    name = name or _string(raw.FPDFAnnot_GetStringValue, widget, b"T")
    value = value or _string(raw.FPDFAnnot_GetStringValue, widget, b"V")
    if name or value:
        yield f"[form field] {name}: {value}"


def _outline(pdf: pdfium.PdfDocument) -> dict[int, dict[str, int]]:
    """For each page, the depth of each bookmark that points at it."""
    outline: dict[int, dict[str, int]] = defaultdict(dict)
    for bookmark in pdf.get_toc():
        target = bookmark.get_dest()
        if target and (key := title_key(_string(raw.FPDFBookmark_GetTitle, bookmark))):
            outline[target.get_index()][key] = bookmark.level
    return outline


def _properties(pdf: pdfium.PdfDocument) -> Iterator[tuple[str, object]]:
    """PDFium can't list a file's properties, so each is asked for in the usual spellings."""
    for key in _PROPERTIES:
        joined = [key.replace("_", joint) for joint in ("_", "-", " ", "")]
        cased = [case(spelling) for spelling in joined for case in (str.title, str.lower, str.upper, str.capitalize)]
        pascal = key.title().replace("_", "")
        for spelling in dict.fromkeys([*cased, pascal, pascal[0].lower() + pascal[1:]]):
            value = _string(raw.FPDF_GetMetaText, pdf, spelling.encode())
            if value and value.lower() not in _NO_TITLE:
                yield key, value


def _string(function: Callable[..., int], *arguments: object) -> str:
    """PDFium's way with text: ask for the size, then for the UTF-16."""
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
