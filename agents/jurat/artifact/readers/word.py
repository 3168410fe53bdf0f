"""Word documents. The walk enters every element that it doesn't know, so new kinds of wrapper lose no text."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from jurat.artifact.document import Document, Writer, label
from jurat.artifact.readers.formatting import Effects, render, wrap
from jurat.artifact.readers.word_package import Element, Link, Package, attribute, child, kind
from jurat.artifact.readers.word_styles import OFF, SYMBOLS, Styles
from jurat.common.errors import InputError

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_EQUATION = {"num": "({})", "den": "/({})", "sup": "^({})", "sub": "_({})", "rad": "√({})", "d": "({})"}
_OF_SYMBOL_FONT = {"A3": "≤", "B3": "≥", "B9": "≠", "B1": "±", "BB": "≈", "6D": "µ", "3C": "<", "3E": ">", "2D": "-"}
_NOTES = ("footnote", "endnote", "comment")
_FOREIGN = {
    "OLEObject": "an embedded object",
    "objectEmbed": "an embedded object",
    "objectLink": "a linked object",
    "control": "an ActiveX control",
    "altChunk": "an embedded document",
    "subDoc": "a linked subdocument",
    "contentPart": "handwriting",
}
_SHAPES = {"wsp", "wgp", "wpc", "group", "line", "oval", "polyline", "rect", "roundrect"}


def read(data: bytes, name: str) -> Document:
    package = Package(data, name)
    try:
        document = _WordReader(package, Writer(name)).read()
    except RecursionError:
        raise package.damaged("its elements are nested too deeply") from None
    if document.blank:
        instead = next((what for what, text in document.unread if text), "images" if document.pictures else "")
        raise InputError(f"{name}: the document has no text" + (instead and f", only {instead}"))
    return document


@dataclass
class _Aside:
    """Text that stands outside the flow, such as a footnote. It is put after the block that it belongs to."""

    prefix: str
    element: Element
    part: str
    hidden: bool = False


@dataclass
class _Collected:
    """What reading one paragraph or row turns up, beside its text."""

    part: str
    is_row: bool = False
    has_words: bool = False
    images: list[Link] = field(default_factory=list)
    alt_texts: list[str] = field(default_factory=list)
    asides: list[_Aside] = field(default_factory=list)


class _WordReader:
    def __init__(self, package: Package, writer: Writer) -> None:
        self._package, self._writer = package, writer
        self._main = next(iter(package.related("", "officeDocument")), "word/document.xml")
        self._styles = Styles(package, self._main)
        self._notes = {
            (note_kind, attribute(note, "id")): (note, part)
            for note_kind in _NOTES
            for part in package.related(self._main, note_kind + "s")
            for note in package.xml(part)
            if attribute(note, "type") in ("", "normal")
        }
        self._numbers: dict[str, dict[str, int]] = {note_kind: {} for note_kind in _NOTES}
        self._graphics: set[str] = set()

    def read(self) -> Document:
        root = self._package.xml(self._main)
        if kind(root) != "document":
            raise self._package.damaged(f"it holds a {kind(root)}")
        self._flow(root, self._main)
        self._writer.leave_sections()
        while self._notes:
            self._reference(*next(iter(self._notes)), block := _Collected(self._main))
            self._write("", block)
        seen = set()
        for margin in ("header", "footer"):
            for part in self._package.related(self._main, margin):
                root = self._package.xml(part)
                words = "".join(map(str, root.itertext()))
                if not words or words not in seen:  # each section has its own copy
                    self._write("", _Collected(part, asides=[_Aside(f"[page {margin}] ", root, part)]))
                seen.add(words)
        for link_kind in ("core-properties", "custom-properties"):
            for part in self._package.related("", link_kind):
                for item in self._package.xml(part):
                    key = attribute(item, "name") or kind(item).replace("identifier", "id")
                    self._writer.document.fields.append((key, "".join(map(str, item.itertext()))))
        return self._writer.finish()

    def _flow(self, container: Element, part: str) -> None:
        for element in _children(container):
            block = _Collected(part, is_row=kind(element) == "tr")
            match kind(element):
                case "tbl":
                    self._writer.open_table()
                    self._flow(element, part)
                    self._writer.close_table()
                case "p":
                    level, text = self._paragraph(element, block)
                    self._write(text, block, level)
                case "tr" | "oMathPara" | "altChunk" | "r" | "del" | "moveFrom":
                    self._write(self._text(element, block), block)
                case _:
                    self._flow(element, part)

    def _write(self, text: str, block: _Collected, level: int | None = None) -> None:
        pending = deque(block.asides)
        while True:
            text, hidden = render(text)
            if block.has_words or text.strip("| \t\n"):
                self._writer.add(text, level=level if block.has_words else None, marker=not block.has_words)
            for image in block.images:
                if image.external:
                    self._writer.attach(image.target, image.target)
                elif self._package.has(image.target):
                    self._writer.attach(image.target, self._package.read(image.target))
                else:
                    self._writer.skip(f"image {label(image.target)}: it is missing from the file", text=False)
            self._writer.add_hidden(" ".join([hidden, *block.alt_texts]).strip())
            if not pending:
                return
            aside = pending.popleft()
            block, level = _Collected(aside.part), None
            text = self._inside(aside.element, block).strip()
            text = text and aside.prefix + text
            if aside.hidden:
                text, block.has_words = wrap(text, Effects(hidden=True)), False
            pending += block.asides

    def _paragraph(self, paragraph: Element, block: _Collected) -> tuple[int | None, str]:
        text = self._inside(paragraph, block).rstrip()
        if not text and child(paragraph, "pPr", "rPr", "del") is not None:
            return None, ""
        level, number = self._styles.describe(paragraph)
        return level, number + text if render(text)[0].strip() else text

    def _inside(self, element: Element, block: _Collected) -> str:
        return "".join([self._text(inner, block) for inner in _children(element)])

    def _text(self, element: Element, block: _Collected) -> str:
        name = kind(element)
        match name:
            case "t" | "delText" | "textpath":
                text = attribute(element, "string") if name == "textpath" else element.text or ""
                block.has_words = block.has_words or bool(text.strip())
                return text.replace("|", "\\|") if block.is_row else text
            case "r":
                return self._run(element, block)
            case "p":
                return self._paragraph(element, block)[1] + "\n"
            case "tr":
                return self._inside(element, block) + "|\n"
            case "tc":
                span = attribute(child(element, "tcPr", "gridSpan"))
                merged = "| " * (int(span) - 1) if span.isdecimal() and len(span) <= 2 else ""
                return " ".join(["|", *self._inside(element, block).split(), merged])
            case "moveFrom":
                return ""  # it is read where it was moved to
            case "hyperlink":
                text, link = self._inside(element, block), self._link(element, "id", block)
                return f"{text} <{link.target}>" if link and link.target not in text else text
            case "footnoteReference" | "endnoteReference" | "commentReference":
                return self._reference(name.removesuffix("Reference"), attribute(element, "id"), block)
            case "txbxContent":
                block.asides.append(_Aside("[text box] ", element, block.part))
                return ""
            case "sym":
                code = attribute(element, "char").upper()
                sign = _OF_SYMBOL_FONT.get(code[-2:]) if attribute(element, "font") == "Symbol" else SYMBOLS.get(code)
                return sign or f"[symbol {code} of {attribute(element, 'font')}]"
            case "nary":
                return (attribute(child(element, "naryPr", "chr")) or "∫") + self._inside(element, block)
            case "checkBox":
                state = next((e for e in (child(element, "checked"), child(element, "default")) if e is not None), None)
                return "☒" if state is not None and attribute(state) not in OFF else "☐"
            case "ddList":
                choices = {str(i): attribute(e) for i, e in enumerate(element.iterchildren("{*}listEntry"))}
                return choices.get(attribute(child(element, "result")) or "0", "")
            case "drawing" | "pict" | "object":
                return self._drawing(element, block)
            case "blip" | "imagedata":
                links = (self._link(element, key, block) for key in ("embed", "id", "link"))
                block.images += [link for link in links if link][:1]
                return ""
            case "chart" | "relIds":
                return self._graphic(element, block)
            case _ if name in _FOREIGN:
                link = self._link(element, "id", block)
                what = " ".join(filter(None, [_FOREIGN[name], attribute(element, "ProgID"), link and link.target]))
                self._writer.skip(label(what), text=True)
            case _ if name in _SHAPES and next(element.iter("{*}txbxContent", "{*}blip"), None) is None:
                self._writer.skip("shapes drawn in Word (any words in them were read)", text=False)
            case _ if name in _EQUATION and "math" in str(element.tag):
                return (text := self._inside(element, block)) and _EQUATION[name].format(text)
        return _CHARACTERS.get(name) or self._inside(element, block)

    def _run(self, run: Element, block: _Collected) -> str:
        effects = self._styles.effects(run)
        had_words, images, asides = block.has_words, len(block.images), len(block.asides)
        text = self._inside(run, block)
        if effects.hidden and child(run, "t") is None and child(run, "rPr", "vanish") is None:
            effects = effects._replace(hidden=False)  # a picture has no ink to be faint or tiny
        if effects.hidden:
            block.has_words = had_words
            del block.images[images:]
            for aside in block.asides[asides:]:
                aside.hidden = True
        is_reference = text.startswith("[")
        text = wrap(text, effects._replace(raised=False, lowered=False) if is_reference else effects)
        return text + " " if effects.hidden and render(text) == ("", "") and child(run, "t") is not None else text

    def _link(self, element: Element, key: str, block: _Collected) -> Link | None:
        return self._package.links(block.part).get(attribute(element, key))

    def _reference(self, note_kind: str, note_id: str, block: _Collected) -> str:
        numbers = self._numbers[note_kind]
        mark = f"{note_kind} {numbers.setdefault(note_id, len(numbers) + 1)}"
        if found := self._notes.pop((note_kind, note_id), None):
            author = attribute(found[0], "author")
            block.asides.append(_Aside(f"[{mark}, by {author}] " if author else f"[{mark}] ", *found))
        return f"[{mark}]"

    def _drawing(self, drawing: Element, block: _Collected) -> str:
        before = len(block.images)
        text = self._inside(drawing, block)
        block.alt_texts += attribute(next(drawing.iter("{*}docPr"), None), "descr").split()
        return f"[image]{text}" if len(block.images) > before else text

    def _graphic(self, element: Element, block: _Collected) -> str:
        """The words and numbers of a chart or of SmartArt, which have a part of their own."""
        what, key = ("chart", "id") if kind(element) == "chart" else ("SmartArt", "dm")
        link = self._link(element, key, block)
        if not link or not self._package.has(link.target):
            self._writer.skip(f"a {what} whose data is not in the file", text=True)
            return f"[{what}]"
        if link.target in self._graphics:
            return f"[{what}]"
        items = self._package.xml(link.target).iter("{*}p", "{*}pt")
        words = ["".join(map(str, item.itertext())).strip() for item in items if child(item, "t") is None]
        self._graphics.add(link.target)
        text = "; ".join(filter(None, words))
        self._writer.skip(f"the drawing of {what} {label(link.target)} (its words and numbers were read)", text=False)
        block.has_words = block.has_words or bool(text)
        return f"[{what}: {text}]"


def _children(element: Element) -> Iterator[Element]:
    """Without formatting, and with one of the alternatives that Word writes for older versions of itself."""
    if kind(element) == "AlternateContent":
        filled = (option for option in element if len(option))
        yield from list(filled)[:1]
    else:
        yield from (inner for inner in element if not kind(inner).endswith("Pr"))
