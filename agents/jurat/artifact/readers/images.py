"""Diagrams: from a link or a file's bytes to an image that any provider takes."""

import io
import re
import warnings
from pathlib import Path
from typing import NamedTuple

from jurat.artifact.document import SIZEABLE, Document, Picture
from jurat.artifact.inputs import LinkedFiles, NotShown
from jurat.artifact.model import Image
from jurat.common.errors import InputError
from jurat.common.files import blob_hash, decode

MAX_SIDE = 1568
MAX_PIXELS = 80_000_000
MAX_IMAGES = 500
ICON = 48
"""An image no larger than this either way is a decoration."""
THIN = 8
"""So is one thinner than this."""

_MAX_PNG = 1_500_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_DATA = re.compile(r"data:image/[\w.+-]{1,20};base64,([A-Za-z0-9+/=%]{40,})", re.I)
_SVG = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=<).{0,4000}?<svg[\s>]", re.S)


class Drawing(NamedTuple):
    """An SVG, which no provider takes, so its words are read."""

    words: Document
    unseen: bool
    """It is sizeable, and its words don't tell what it shows."""


def without_image_data(text: str) -> tuple[str, list[Picture]]:
    """The text with `…` for the base64 of each `data:` image, which would cost a token for every byte or two."""
    parts, pictures, done, length = [], [], 0, 0
    for found in _DATA.finditer(text):
        parts.append(text[done : found.start(1)] + "…")
        length, done = length + len(parts[-1]), found.end()
        pictures.append(Picture(length - 1, found[0], found[0]))
    return "".join([*parts, text[done:]]), pictures


class ImageReader:
    """The images of one artifact."""

    def __init__(self, files: LinkedFiles) -> None:
        self._files = files
        self._seen: set[str] = set()
        self._count = 0

    def read(self, picture: Picture, folder: Path) -> Image | Drawing | None:
        """The image, or None for a decoration or a repeat."""
        data = self._files.read(picture.content, folder) if isinstance(picture.content, str) else picture.content
        blob = blob_hash(data)
        if blob in self._seen:
            return None
        if self._count >= MAX_IMAGES:
            raise NotShown(f"past the limit of {MAX_IMAGES} images")
        image = _drawing(data) if _SVG.match(data) else _convert(data, picture.may_hold_text)
        self._seen.add(blob)
        self._count += image is not None
        return image


def could_matter(data: bytes | None) -> bool:
    """Whether a picture that is not shown could hold enough to change a verdict. One of unknown size could."""
    if data is None:
        return True
    try:
        if _SVG.match(data):
            return _drawing(data).unseen
        return bool(data and (image := _convert(data, may_hold_text=False)) and image.sizeable)
    except NotShown:
        return True


def _drawing(data: bytes) -> Drawing:
    from jurat.artifact.readers import html

    try:
        text = decode(data, "the image")
        words = html.read(text, "the image")
    except InputError:
        raise NotShown("the image is damaged") from None
    has_text = re.search(r"<(text|foreignObject)\b", text) and not words.blank
    return Drawing(words, _area(text) >= SIZEABLE and (bool(words.pictures) or not has_text))


def _area(svg: str) -> float:
    """One that states no size counts as sizeable."""
    tag = svg[svg.find("<svg") :].partition(">")[0]
    number = r"(\d{1,9}(?:\.\d+)?)"
    sides = re.findall(rf"""\s(?:width|height)=["']{number}(?:px|pt)?["']""", tag)
    box = re.search(rf"""viewBox=["'][^"']*?{number}[ ,]+{number}["']""", tag)
    width, height = sides if len(sides) == 2 else box.groups() if box else (SIZEABLE, 1)
    return float(width) * float(height)


def _convert(data: bytes, may_hold_text: bool) -> Image | None:
    from PIL import Image as Pillow
    from PIL import ImageOps, UnidentifiedImageError

    too_large = NotShown(f"past the limit of {MAX_PIXELS // 1_000_000} megapixels")
    try:
        with warnings.catch_warnings(action="ignore"), Pillow.open(io.BytesIO(data), formats=_FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise too_large
            if not may_hold_text and (max(opened.size) <= ICON or min(opened.size) < THIN):
                return None
            if opened.format == "TIFF" and getattr(opened, "is_animated", False):
                raise NotShown("a TIFF of several pages. Save it as a PDF")
            sizeable = opened.width * opened.height >= SIZEABLE
            photo = opened.format in ("JPEG", "MPO")
            opened.draft(None, (MAX_SIDE, MAX_SIDE))
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith("I"):  # 16 bits of grey, which conversion would clip to white
                image = image.convert("I").point(lambda value: value / 257)
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
            image.thumbnail((MAX_SIDE, MAX_SIDE), Pillow.Resampling.LANCZOS)
    except Pillow.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise NotShown("not a PNG, JPEG, GIF, WebP, BMP or TIFF image") from None
    except NotShown:
        raise
    except Exception:  # Pillow's decoders raise many kinds
        raise NotShown("the image is damaged") from None
    # On white, or dark lines on a clear ground can reach a model as black on black. It also sheds EXIF data.
    flat = Pillow.new("RGB", image.size, "white")
    flat.paste(image, mask=image if image.mode == "RGBA" else None)
    if not photo:
        flat.save(png := io.BytesIO(), "PNG")
        if png.tell() <= _MAX_PNG:
            return Image("image/png", png.getvalue(), may_hold_text, sizeable)
    flat.save(jpeg := io.BytesIO(), "JPEG", quality=88)
    return Image("image/jpeg", jpeg.getvalue(), may_hold_text, sizeable)
