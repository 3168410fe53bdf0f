"""Jupyter notebooks: cells and their outputs, set out as Markdown."""

import base64
import json
import re
from collections.abc import Iterator
from typing import Any

from jurat.artifact.document import Document, clean, hide
from jurat.artifact.metadata import fields_of
from jurat.artifact.readers import markdown
from jurat.common.errors import InputError
from jurat.common.files import one_line_end
from jurat.common.text import squeezed

_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/svg+xml")
_TEXTS = ("text/markdown", "text/latex", "application/json", "text/plain")
_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_INTERACTIVE = re.compile(r"plotly|vega|bokeh|holoviews|widget-view|application/pdf")


def read(text: str, name: str) -> Document:
    unseen: list[str] = []
    try:
        notebook = json.loads(text)
        cells = [part for number, cell in enumerate(notebook["cells"], 1) for part in _cell(cell, number, name, unseen)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{name}: damaged, or not a notebook of format 4. Open it in Jupyter and save it.") from None
    document = markdown.read(one_line_end(clean("\n\n".join(cells))), name)
    document.fields += fields_of(notebook.get("metadata"))
    document.unseen += unseen
    document.has_lines, document.blank = False, document.blank or not cells
    return hide(document, [found.span() for found in re.finditer(r"^\[hidden\] .*", document.text, re.M)])


def _cell(cell: dict[str, Any], number: int, name: str, unseen: list[str]) -> Iterator[str]:
    source = "".join(cell.get("source", ""))
    for file, bundle in cell.get("attachments", {}).items():
        for spelling in {file, file.replace(" ", "%20")}:
            source = source.replace(f"attachment:{spelling}", _image(bundle))
    if source.strip():
        yield f"[cell {number}]\n{_fenced(source)}" if cell["cell_type"] == "code" else source
    for output in cell.get("outputs", ()):
        if any(map(_INTERACTIVE.search, output.get("data", ()))) and not _image(output["data"]):
            unseen.append(f"the interactive output of cell {number}")
        if shown := _output(output, number, name, unseen):
            yield f"[output of cell {number}]\n{shown}"


def _output(output: dict[str, Any], number: int, name: str, unseen: list[str]) -> str:
    if output["output_type"] == "stream":
        return _fenced("".join(output["text"]))
    if output["output_type"] == "error":
        return _fenced("\n".join([f"{output['ename']}: {output['evalue']}", *output.get("traceback", ())]))
    bundle = output["data"]
    if image := _image(bundle):
        return f"![]({image})"
    if "text/html" in bundle:
        from jurat.artifact.readers import html

        page = html.read("".join(bundle["text/html"]), name)
        embedded = [*page.unseen, *(what for what, may_hold_text in page.unread if may_hold_text)]
        unseen += (f"{what}, in the output of cell {number}" for what in embedded)
        images = [f"![](<{picture.label}>)" for picture in page.pictures]
        if page.text:
            return "\n".join([_fenced(page.text.replace("|\n\n|", "|\n|")), *images])
    kind = next((kind for kind in (*_TEXTS, *bundle) if kind in bundle), None)
    if kind is None:
        return ""
    text = json.dumps(bundle[kind], ensure_ascii=False) if kind.endswith("json") else "".join(bundle[kind])
    return text if kind == "text/markdown" else _fenced(text)


def _image(bundle: dict[str, Any]) -> str:
    """As a `data:` address, or nothing."""
    if not (kind := next((kind for kind in _IMAGES if kind in bundle), None)):
        return ""
    data = "".join(bundle[kind])
    encoded = base64.b64encode(data.encode()).decode() if "<" in data else squeezed(data)  # an SVG is kept as text
    return f"data:{kind};base64,{encoded}"


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{_COLOURS.sub('', text).rstrip()}\n{fence}"
