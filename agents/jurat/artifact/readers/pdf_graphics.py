"""What a PDF page shows besides text: its images, and whether its lines amount to a drawing."""

import ctypes
import io
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image as Pillow

from jurat.artifact.readers.images import MAX_PIXELS, MAX_SIDE
from jurat.common.files import blob_hash

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in points."""

_ICON = 32
_MARGIN = 0.12
_MAX_SEPARATE_IMAGES = 4
_ENOUGH_SHAPES = 200
_MAX_DEPTH = 30
_DRAWN = (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH)


@dataclass
class Graphics:
    images: list[tuple[float, bytes]] = field(default_factory=list)
    """Each image to be shown by itself, with the height of its top on the page."""
    whole_page_at: float | None = None
    """The top of a drawing that only a picture of the whole page can show."""
    covered: float = 0
    """The share of the page that images cover."""


def graphics_of(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, seen: set[object]) -> Graphics:
    """Passes over what an earlier page had, such as a logo. That is in `seen`, which gains what this page has."""
    width, height = page.get_size()
    images: list[tuple[Box, Any]] = []
    shapes: list[Box] = []
    found = Graphics()
    keys = set()
    new_shape = False
    for kind, handle, box in objects(page.raw, pdfium.PdfMatrix(), 0):
        across, up = box[2] - box[0], box[3] - box[1]
        is_image = kind == raw.FPDF_PAGEOBJ_IMAGE
        content = blob_hash(bytes(pdfium.PdfObject(handle, page=page).get_data())) if is_image else ""
        keys.add(key := (content, *(round(edge, 0) for edge in box)))
        new = key not in seen
        if is_image and new and max(across, up) > _ICON:
            images.append((box, handle))
            found.covered += across * up / max(width * height, 1)
        # Away from the margins an old shape still counts, since the next diagram may alter only an arrow.
        counts = not is_image and (new or height * _MARGIN < box[3] < height * (1 - _MARGIN))
        has_enough = new_shape and len(shapes) >= _ENOUGH_SHAPES
        if counts and not has_enough and _is_shape(handle, box, width, text_page):
            shapes.append(box)
            new_shape |= new
    seen |= keys
    if not (new_shape and _substantial(shapes)):
        shapes = []
    if not shapes and len(images) <= _MAX_SEPARATE_IMAGES:
        pictures = [(box[3], _extract(pdfium.PdfObject(handle, page=page))) for box, handle in images]
        found.images = [(top, data) for top, data in pictures if data]
        if len(found.images) == len(images):
            return found
    return Graphics([], max(box[3] for box in (*shapes, *(box for box, _ in images))), found.covered)


def page_image(page: pdfium.PdfPage) -> bytes | None:
    """A picture of the page, or None if it is all one colour."""
    image = page.render(scale=(MAX_SIDE - 1) / max(*page.get_size(), 1)).to_pil()
    darkest, lightest = image.convert("L").getextrema()
    return _encode(image) if lightest - darkest > 8 else None


def _encode(image: Pillow.Image) -> bytes:
    image.thumbnail((MAX_SIDE, MAX_SIDE), Pillow.Resampling.LANCZOS)
    image.save(data := io.BytesIO(), "PNG", compress_level=1)
    return data.getvalue()


def _extract(image: pdfium.PdfImage) -> bytes | None:
    try:
        width, height = image.get_px_size()
        return _encode(image.get_bitmap(render=True).to_pil()) if width * height <= MAX_PIXELS else None
    except (pdfium.PdfiumError, ZeroDivisionError):
        return None


def objects(
    parent: Any, matrix: pdfium.PdfMatrix, depth: int, kinds: Container[int] = _DRAWN
) -> Iterator[tuple[int, Any, Box]]:
    """The images and paths of a page or of a group within it, each with its box on the page."""
    count, get = (
        (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
        if depth
        else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
    )
    edges = [ctypes.c_float() for _ in range(4)]
    for index in range(count(parent)):
        handle = get(parent, index)
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_DEPTH:
            raw.FPDFPageObj_GetMatrix(handle, own := raw.FS_MATRIX())
            yield from objects(handle, pdfium.PdfMatrix.from_raw(own).multiply(matrix), depth + 1, kinds)
        elif kind in kinds and raw.FPDFPageObj_GetBounds(handle, *edges):
            yield kind, handle, matrix.on_rect(*(edge.value for edge in edges))


def _is_shape(path: Any, box: Box, page_width: float, text_page: pdfium.PdfTextPage) -> bool:
    """Whether a path is more than typography: a rule, a bullet, a table's grid or shading behind text."""
    across, up = box[2] - box[0], box[3] - box[1]
    if min(across, up) < 3:
        return False
    x, y = ctypes.c_float(), ctypes.c_float()
    points = []
    for index in range(min(raw.FPDFPath_CountSegments(path), 500)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((raw.FPDFPathSegment_GetType(segment), x.value, y.value))
    slanted = {b[0] for a, b in pairwise(points) if min(abs(a[1] - b[1]), abs(a[2] - b[2])) > 0.01}
    if raw.FPDF_SEGMENT_LINETO in slanted:
        return True
    if min(across, up) < 9:
        return False
    fill, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroked)
    if across < page_width / 2 and up > 20 and (stroked.value or raw.FPDF_SEGMENT_BEZIERTO in slanted):
        return True
    if raw.FPDF_SEGMENT_BEZIERTO in slanted and not fill.value and len(points) != 17:  # 17 make a rounded frame
        return True
    return not text_page.get_text_bounded(*box).strip()


def _substantial(shapes: list[Box]) -> bool:
    if not shapes:
        return False
    left, bottom, right, top = zip(*shapes, strict=True)
    across, up = max(right) - min(left), max(top) - min(bottom)
    return bool((len(shapes) >= 3 and across * up >= 4000 and across >= 60) or min(across, up) >= 120)
