"""What Word works out for a paragraph and doesn't store in it: its heading level, its number and its effects."""

import re

from jurat.artifact.readers.formatting import TINY_POINTS, WHITE, Colour, Effects, blends
from jurat.artifact.readers.word_package import Element, Package, attribute, child, kind

OFF = ("0", "false", "off")
SYMBOLS = {"F0FC": "✓", "F0FB": "✗", "F0FE": "☑", "F0FD": "☒", "F0A8": "☐", "F06F": "☐", "F0E0": "→"}
"""In Wingdings."""
_BOXES = {**{chr(int(code, 16)): sign for code, sign in SYMBOLS.items()}, **{sign: sign for sign in "✓✔✗✘☐☑☒✅❌"}}
_MAX_CHAIN = 20
_RAISED_HALF_POINTS = 4
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


class Styles:
    def __init__(self, package: Package, main: str) -> None:
        def index(link_kind: str, tag: str, key: str) -> dict[str, Element]:
            roots = map(package.xml, package.related(main, link_kind))
            return {attribute(element, key): element for root in roots for element in root.iterchildren("{*}" + tag)}

        self._styles = index("styles", "style", "styleId")
        self._lists = index("numbering", "num", "numId")
        self._designs = index("numbering", "abstractNum", "abstractNumId")
        roots = map(package.xml, package.related(main, "styles"))
        self._default_run = _run_settings(child(next(roots, None), "docDefaults", "rPrDefault", "rPr"))
        usual = (key for key, style in self._styles.items() if attribute(style, "default") in ("1", "true"))
        self._usual = next((key for key in usual if attribute(self._styles[key], "type") == "paragraph"), "")
        self._inherited: dict[str, dict[str, str]] = {}
        self._levels: dict[str, dict[int, tuple[int, str, str]]] = {}
        self._counts: dict[str, dict[int, int]] = {}

    def describe(self, paragraph: Element) -> tuple[int | None, str]:
        """The heading level (0 for the title) and the number or bullet. Call once a paragraph, in order."""
        own = child(paragraph, "pPr")
        settings = self._style(attribute(child(own, "pStyle"))) | _settings(own)
        level = _integer(settings.get("level", ""), 9) + 1
        return level if level <= 9 else None, self._number(settings.get("list", ""), settings.get("depth", ""))

    def effects(self, run: Element) -> Effects:
        own = child(run, "rPr")
        paragraph, table = (next(run.iterancestors("{*}" + name), None) for name in ("p", "tbl"))
        of_table = self._style(attribute(child(table, "tblPr", "tblStyle")))
        of_paragraph = self._style(attribute(child(paragraph, "pPr", "pStyle")) or self._usual)
        of_run = self._style(attribute(child(own, "rStyle")))
        settings = self._default_run | of_table | of_paragraph | _settings(child(paragraph, "pPr")) | of_run
        settings |= _run_settings(own)

        def is_on(*names: str) -> bool:
            return any(settings.get(name, "0") not in OFF for name in names)

        tiny = _integer(settings.get("sz", ""), 99) <= 2 * TINY_POINTS
        colour = _colour(settings.get("color", ""))
        faint = colour is not None and blends(colour, self._background(run, settings))
        deleted = next(run.iterancestors("{*}del"), None) is not None
        shift = _integer(settings.get("position", ""), 0)
        return Effects(
            hidden=is_on("vanish") or tiny or faint,
            struck=is_on("strike", "dstrike") or deleted or _in_deleted_row(run),
            raised=settings.get("vertAlign") == "superscript" or shift >= _RAISED_HALF_POINTS,
            lowered=settings.get("vertAlign") == "subscript" or shift <= -_RAISED_HALF_POINTS,
        )

    def _background(self, run: Element, settings: dict[str, str]) -> Colour | None:
        """The colour behind a run, or None where it is not known."""
        if (highlight := settings.get("highlight", "none")) != "none":
            return {"white": WHITE, "black": (0, 0, 0)}.get(highlight)
        if fill := _colour(settings.get("fill", "")):
            return fill
        for above in run.iterancestors("{*}tc", "{*}tbl", "{*}txbxContent", "{*}document"):
            shading = child(above, "tcPr" if kind(above) == "tc" else "tblPr", "shd")
            if fill := _colour(attribute(shading, "fill") or attribute(child(above, "background"), "color")):
                return fill
            style = self._styles.get(attribute(child(above, "tblPr", "tblStyle")))
            if kind(above) == "txbxContent" or (style is not None and next(style.iter("{*}shd"), None) is not None):
                return None
        return WHITE

    def _style(self, style_id: str) -> dict[str, str]:
        if style_id not in self._inherited:
            settings: dict[str, str] = {}
            current = style_id
            for _ in range(_MAX_CHAIN):
                style = self._styles.get(current)
                name = (attribute(child(style, "name")) or current).lower()
                named = re.fullmatch(r"heading ?([1-9])|title", name)
                by_name = {"level": str(int(named[1] or 0) - 1)} if named else {}
                settings = by_name | _settings(child(style, "pPr")) | _run_settings(child(style, "rPr")) | settings
                if not (current := attribute(child(style, "basedOn"))):
                    break
            self._inherited[style_id] = settings
        return self._inherited[style_id]

    def _number(self, list_id: str, written_depth: str) -> str:
        if list_id not in self._lists:
            return ""
        design = attribute(child(self._lists[list_id], "abstractNumId"))
        counts = self._counts.setdefault(design, {})  # lists of one design count on from each other
        if list_id not in self._levels:
            self._levels[list_id] = self._define(self._lists[list_id], self._designs.get(design), counts)
        levels, depth = self._levels[list_id], _integer(written_depth, 0)
        if depth not in levels:
            return "- "
        start, style, pattern = levels[depth]
        counts[depth] = counts.get(depth, start - 1) + 1
        for deeper in [other for other in counts if other > depth]:
            del counts[deeper]
        if style == "bullet":
            return "  " * min(depth, 8) + (f"- {_BOXES[pattern]} " if pattern in _BOXES else "- ")

        def spell(match: re.Match[str]) -> str:
            start, style, _ = levels.get(int(match[1]) - 1, (1, "", ""))
            return _spell(counts.get(int(match[1]) - 1, start), style)

        return (re.sub(r"%([1-9])", spell, pattern[:100]) + " ").lstrip()

    @staticmethod
    def _define(instance: Element, design: Element | None, counts: dict[int, int]) -> dict[int, tuple[int, str, str]]:
        """Each depth's first number, number style and pattern."""
        levels = {}
        for level in (*(() if design is None else design.iter("{*}lvl")), *instance.iter("{*}lvl")):
            start, style, pattern = (attribute(child(level, name)) for name in ("start", "numFmt", "lvlText"))
            levels[_integer(attribute(level, "ilvl"), 0)] = (_integer(start, 1), style, pattern)
        for restart in instance.iter("{*}startOverride"):
            counts[_integer(attribute(restart.getparent(), "ilvl"), 0)] = _integer(attribute(restart), 1) - 1
        return levels


def _settings(properties: Element | None) -> dict[str, str]:
    paths = {"level": ("outlineLvl",), "list": ("numPr", "numId"), "depth": ("numPr", "ilvl")}
    found = {key: value for key, path in paths.items() if (value := attribute(child(properties, *path)))}
    return found | _fill(properties)


def _run_settings(properties: Element | None) -> dict[str, str]:
    return {kind(each): attribute(each) for each in (() if properties is None else properties)} | _fill(properties)


def _fill(properties: Element | None) -> dict[str, str]:
    fill = attribute(child(properties, "shd"), "fill")
    return {"fill": fill} if _colour(fill) else {}


def _colour(code: str) -> Colour | None:
    if not re.fullmatch(r"[0-9a-fA-F]{6}", code):
        return None
    red, green, blue = bytes.fromhex(code)
    return red / 255, green / 255, blue / 255


def _in_deleted_row(run: Element) -> bool:
    return any(child(row, "trPr", "del") is not None for row in run.iterancestors("{*}tr"))


def _integer(text: str, default: int) -> int:
    return int(text) if re.fullmatch(r"-?\d{1,9}", text) else default


def _spell(number: int, style: str) -> str:
    if style.endswith("Letter") and 0 < number < 500:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style.endswith("Roman") and 0 < number < 4000:
        text = ""
        for value, letters in _ROMAN:
            times, number = divmod(number, value)
            text += letters * times
    else:
        text = f"{number:02}" if style == "decimalZero" else str(number)
    return text.upper() if style.startswith("upper") else text
