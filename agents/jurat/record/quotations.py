"""Is a quotation that someone else wrote down really the artifact's words?"""

import re
import unicodedata
from contextlib import suppress
from pathlib import PurePosixPath

import yaml

from jurat.artifact.model import Artifact, Source

_TYPOGRAPHY = str.maketrans(dict.fromkeys('"\u2018\u2019\u201c\u201d\u00ab\u00bb', "'"))
_ELLIPSIS = re.compile(r"\[\.\.\.\]|\.\.\.")


def _bare(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).replace("\u2026", "...").translate(_TYPOGRAPHY).split())


def _values(source: Source) -> str:
    """A YAML or JSON file's strings, with their escapes and doubled quotation marks undone."""
    values: list[str] = []
    if PurePosixPath(source.name).suffix.lower() in (".yaml", ".yml", ".json"):
        with suppress(yaml.YAMLError):
            events = yaml.parse(source.text, yaml.CSafeLoader)
            values += (event.value for event in events if isinstance(event, yaml.ScalarEvent))
    return "\0".join(values)


class Words:
    """An artifact's words. White space, folding and the shape of quotation marks make no difference."""

    def __init__(self, artifact: Artifact) -> None:
        self._texts = [_bare(text) for source in artifact.sources for text in (source.text, _values(source))]

    def hold(self, quotation: str) -> bool:
        """Marks around the whole and a closing full stop are not part of it, and an ellipsis leaves words out."""
        text = _bare(quotation)
        if any(text in whole for whole in self._texts):
            return True
        if text[0] == text[-1] == "'":
            text = text[1:-1]
        *pieces, last = _ELLIPSIS.split(text)
        pieces = [piece for piece in (*pieces, last.removesuffix(".")) if piece]
        return bool(pieces) and any(_in_order(pieces, whole) for whole in self._texts)


def _in_order(pieces: list[str], text: str) -> bool:
    at = 0
    for piece in pieces:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True
