"""Which of a PDF page's characters are struck out, and which can't be seen."""

import ctypes
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from jurat.artifact.readers.formatting import TINY_POINTS, WHITE, Effects, blends
from jurat.artifact.readers.pdf_graphics import Box, objects

_KINDS = (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_SHADING)
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_THIN = 3
_MAX_SEPARATE = 200
"""Past this many shapes on a page, all of its text is looked for in the picture."""
_PIXELS = 1200
_CONTRAST = 12


def effects_of(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage) -> dict[int, Effects]:
    """By character number, for those that are not plain."""
    drawn = list(objects(page.raw, pdfium.PdfMatrix(), 0, _KINDS))
    texts = [(handle, box) for kind, handle, box in drawn if kind == raw.FPDF_PAGEOBJ_TEXT]
    visibility = _Visibility(page, [(kind, box) for kind, _, box in drawn if kind != raw.FPDF_PAGEOBJ_TEXT])
    hidden = {_address(handle) for handle, box in texts if visibility.hides(handle, box)}
    rules = [box for kind, _, box in drawn if kind == raw.FPDF_PAGEOBJ_PATH and _is_rule(box)]
    strokes = [rule for rule in (*rules, *_strike_outs(page)) if any(_crosses(rule, box) for _, box in texts)]
    effects: dict[int, Effects] = {}
    for index in range(text_page.count_chars()) if hidden or strokes else ():
        owner = _address(raw.FPDFText_GetTextObject(text_page.raw, index))
        if owner in hidden or (not owner and effects.get(index - 1) == Effects(hidden=True)):  # PDFium adds the spaces
            effects[index] = Effects(hidden=True)
        elif strokes and any(_strikes(stroke, text_page, index) for stroke in strokes):
            effects[index] = Effects(struck=True)
    return effects


class _Visibility:
    def __init__(self, page: pdfium.PdfPage, drawn: list[tuple[int, Box]]) -> None:
        self._page, self._edges = page, page.get_bbox()
        self._images = [box for kind, box in drawn if kind == raw.FPDF_PAGEOBJ_IMAGE]
        areas = [box for _, box in drawn if min(box[2] - box[0], box[3] - box[1]) > _THIN]
        self._areas = areas if len(areas) <= _MAX_SEPARATE else [self._edges]

    def hides(self, text: Any, box: Box) -> bool:
        if box[2] <= box[0] or box[3] <= box[1]:
            return False  # a space
        if not _overlap(box, self._edges) or (box[3] - box[1] <= TINY_POINTS and _size(text) <= TINY_POINTS):
            return True
        red, green, blue, alpha = channels = [ctypes.c_uint() for _ in range(4)]
        has_colour = raw.FPDFPageObj_GetFillColor(text, *channels)
        mode = raw.FPDFTextObj_GetTextRenderMode(text)
        if mode in _UNPAINTED or (has_colour and alpha.value < _CONTRAST):
            # OCR lays such text over the scan that shows it.
            return not any(_overlap(box, image) for image in self._images) or self._is_one_colour(box)
        if any(_overlap(box, area) for area in self._areas):
            return self._is_one_colour(box)  # it may have the colour of the shape, or lie under it
        is_filled = has_colour and mode == raw.FPDF_TEXTRENDERMODE_FILL
        return bool(is_filled and blends((red.value / 255, green.value / 255, blue.value / 255), WHITE))

    @cached_property
    def _picture(self) -> tuple[Any, Any]:
        bitmap = self._page.render(scale=_PIXELS / max(*self._page.get_size(), 1), draw_annots=False)
        return bitmap.to_pil().convert("RGB"), bitmap.get_posconv(self._page)

    def _is_one_colour(self, box: Box) -> bool:
        picture, places = self._picture
        across, down = zip(places.to_bitmap(*box[:2]), places.to_bitmap(*box[2:]), strict=True)
        left, top = max(min(across) - 1, 0), max(min(down) - 1, 0)
        right, bottom = min(max(across) + 1, picture.width), min(max(down) + 1, picture.height)
        if right <= left or bottom <= top:
            return True
        return all(high - low < _CONTRAST for low, high in picture.crop((left, top, right, bottom)).getextrema())


def _address(handle: Any) -> int | None:
    return ctypes.cast(handle, ctypes.c_void_p).value


def _size(text: Any) -> float:
    raw.FPDFTextObj_GetFontSize(text, size := ctypes.c_float())
    raw.FPDFPageObj_GetMatrix(text, matrix := raw.FS_MATRIX())
    return abs(size.value) * math.hypot(matrix.c, matrix.d)


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def _is_rule(box: Box) -> bool:
    return box[3] - box[1] <= _THIN + 1 and box[2] - box[0] > box[3] - box[1]


def _crosses(rule: Box, text: Box) -> bool:
    return rule[0] < text[2] and text[0] < rule[2] and text[1] < (rule[1] + rule[3]) / 2 < text[3]


def _strikes(rule: Box, text_page: pdfium.PdfTextPage, index: int) -> bool:
    """An underline is below the baseline, and a table's rule is above the letters."""
    left, bottom, right, top = text_page.get_charbox(index, loose=True)
    raw.FPDFText_GetCharOrigin(text_page.raw, index, ctypes.c_double(), base := ctypes.c_double())
    height = ((rule[1] + rule[3]) / 2 - base.value) / max(top - bottom, 0.1)
    return bool(rule[0] <= (left + right) / 2 <= rule[2] and 0.1 < height < 0.5)


def _strike_outs(page: pdfium.PdfPage) -> Iterator[Box]:
    """The lines that a reviewer's annotations draw."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            count = raw.FPDFAnnot_CountAttachmentPoints(note)
            for line in range(count):
                raw.FPDFAnnot_GetAttachmentPoints(note, line, quad := raw.FS_QUADPOINTSF())
                across, up = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                yield min(across), min(up), max(across), max(up)
            if not count and raw.FPDFAnnot_GetRect(note, box := raw.FS_RECTF()):
                yield box.left, box.bottom, box.right, box.top
        raw.FPDFPage_CloseAnnot(note)
