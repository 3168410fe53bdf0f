"""What Word works out for a paragraph and doesn't store in it: its heading level and its number."""

import re

from jurat.artifact.word_package import Element, Package, attribute, child

_MAX_CHAIN = 20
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
        self._inherited: dict[str, dict[str, str]] = {}
        self._levels: dict[str, dict[int, tuple[int, str, str]]] = {}
        self._counts: dict[str, dict[int, int]] = {}

    def describe(self, paragraph: Element) -> tuple[int | None, str]:
        """The heading level (0 for the title) and the number or bullet. Call once a paragraph, in order."""
        own = child(paragraph, "pPr")
        settings = self._style(attribute(child(own, "pStyle"))) | _settings(own)
        level = _integer(settings.get("level", ""), 9) + 1
        return level if level <= 9 else None, self._number(settings.get("list", ""), settings.get("depth", ""))

    def _style(self, style_id: str) -> dict[str, str]:
        if style_id not in self._inherited:
            settings: dict[str, str] = {}
            current = style_id
            for _ in range(_MAX_CHAIN):
                style = self._styles.get(current)
                name = (attribute(child(style, "name")) or current).lower()
                named = re.fullmatch(r"heading ?([1-9])|title", name)
                by_name = {"level": str(int(named[1] or 0) - 1)} if named else {}
                settings = by_name | _settings(child(style, "pPr")) | settings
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
            return "  " * min(depth, 8) + "- "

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
    return {key: value for key, path in paths.items() if (value := attribute(child(properties, *path)))}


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
