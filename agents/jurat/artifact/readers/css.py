"""What a page's styles do to the meaning of its text. Layout and decoration are passed over."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

import cssselect2  # type: ignore[import-untyped]
import tinycss2
from tinycss2.color3 import RGBA, parse_color

from jurat.artifact.readers.formatting import TINY_POINTS, WHITE, Colour, Effects, blends

Declarations = tuple[tuple[str, str, bool], ...]
"""Each property, its value, and whether it is `!important`."""

_MATTERS = re.compile(
    r"display|visibility|opacity|color|background(-color|-image)?|font(-size)?|text-decoration(-line)?|vertical-align"
    r"|left|right|top|margin-left|text-indent|clip(-path)?|overflow|(max-)?(height|width)|transform|content|mso-hide"
)
_OF_TAGS = {
    **dict.fromkeys(("del", "s", "strike"), "text-decoration:line-through"),
    **dict.fromkeys(("template", "noscript", "datalist", "ac:placeholder", "metadata"), "display:none"),
    **dict.fromkeys(("title", "desc"), "display:none"),  # an SVG's alt text
    "sup": "vertical-align:super",
    "sub": "vertical-align:sub",
}
_OF_ATTRIBUTES = {"bgcolor": "background", **{name: name for name in ("color", "display", "visibility", "opacity")}}
USUAL_CLASSES = """.hidden, .hide, .d-none, .is-hidden, .invisible, .sr-only, .visually-hidden {display: none}
.strike, .strikethrough, .line-through, .text-decoration-line-through {text-decoration: line-through}"""
"""Stands in for a style sheet that is not at hand."""
MAX_DEPTH = 300
_SCREEN_PIXELS = 1280
_OFF_SCREEN_POINTS = -700
_POINTS = {"": 0.75, "px": 0.75, "pt": 1, "em": 12, "rem": 12, "%": 0.12, "in": 72, "cm": 28, "mm": 2.8, "vw": 10}


@dataclass(frozen=True)
class Style:
    """What an element passes on to those inside it."""

    removed: bool = False
    invisible: bool = False
    tiny: bool = False
    struck: bool = False
    script: str = ""
    colour: Colour | None = (0, 0, 0)
    transparent: bool = False
    background: Colour | None = WHITE
    """None where it is a picture, or not known."""

    @property
    def effects(self) -> Effects:
        faint = self.background is not None and (self.transparent or blends(self.colour, self.background))
        hidden = self.removed or self.invisible or self.tiny or faint
        return Effects(hidden, self.struck, self.script == "super", self.script == "sub")


class StyleCascade:
    def __init__(self, root: Element, sheets: Iterable[str]) -> None:
        matcher, has_rules = cssselect2.Matcher(), False
        for sheet in sheets:
            for selector, declarations in _rules(tinycss2.parse_stylesheet(sheet)):
                matcher.add_selector(selector, declarations)
                has_rules = True
        if has_rules and _is_too_deep(root):
            raise RecursionError
        self._matched: dict[tuple[Element, str | None], Declarations] = {}
        for node in cssselect2.ElementWrapper.from_html_root(root).iter_subtree() if has_rules else ():
            for _, _, pseudo, declarations in matcher.match(node):  # the weakest first
                key = (node.etree_element, pseudo)
                self._matched[key] = self._matched.get(key, ()) + declarations

    def style(self, element: Element, parent: Style) -> Style:
        implied = [_OF_TAGS.get(element.tag, "")]
        implied += (f"{_OF_ATTRIBUTES[key]}:{value}" for key, value in element.items() if key in _OF_ATTRIBUTES)
        if "hidden" in element.attrib or (element.tag == "dialog" and "open" not in element.attrib):
            implied.append("display:none")
        matched = self._matched.get((element, None), ())
        declared = _inline(";".join(implied)) + matched + _inline(element.get("style", ""))
        return _apply(declared, parent) if declared else parent

    def generated(self, element: Element, pseudo: str) -> str:
        """The words that `::before` or `::after` adds, such as a tick or "DRAFT"."""
        values = [value for name, value, _ in self._matched.get((element, pseudo), ()) if name == "content"]
        tokens: list[Any] = tinycss2.parse_component_value_list(values[-1]) if values else []
        if any(token.type == "function" and token.lower_name.startswith("counter") for token in tokens):
            return ""  # a list's number, which the reader gives
        return "".join(token.value for token in tokens if token.type == "string")


def _is_too_deep(root: Element) -> bool:
    """A selector is tried against all that an element lies in."""
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [inner for element in level for inner in element]
    return bool(level)


def _rules(nodes: Iterable[Any]) -> Iterator[tuple[Any, Declarations]]:
    for node in nodes:
        if node.type == "at-rule" and node.content and _on_screen(node):
            yield from _rules(tinycss2.parse_rule_list(node.content))
        elif node.type == "qualified-rule" and (declarations := _declarations(node.content)):
            try:
                yield from ((selector, declarations) for selector in cssselect2.compile_selector_list(node.prelude))
            except cssselect2.SelectorError:
                continue  # as a browser does


def _on_screen(rule: Any) -> bool:
    if rule.lower_at_keyword != "media":
        return rule.lower_at_keyword in ("supports", "layer")
    query = tinycss2.serialize(rule.prelude).lower()
    for bound, width in re.findall(r"(min|max)-width\s*:([^)]*)", query):
        if ((_points(width.strip()) or 0) > _SCREEN_PIXELS * _POINTS["px"]) == (bound == "min"):
            return False
    return "dark" not in query and ("print" not in query or "screen" in query or "not" in query)


@lru_cache(maxsize=1024)
def _inline(style: str) -> Declarations:
    return _declarations(style)


def _declarations(content: Any) -> Declarations:
    return tuple(
        (each.lower_name, tinycss2.serialize(each.value).strip(), each.important)
        for each in tinycss2.parse_blocks_contents(content, skip_comments=True)
        if each.type == "declaration" and _MATTERS.fullmatch(each.lower_name)
    )


@lru_cache(maxsize=1024)
def _apply(declared: Declarations, parent: Style) -> Style:
    in_order = sorted(declared, key=lambda declaration: declaration[2])
    values = {name: value.lower() for name, value, _ in in_order if value.lower() not in ("inherit", "unset")}
    decoration = values.get("text-decoration", "") + values.get("text-decoration-line", "")
    style = replace(
        parent, removed=parent.removed or _removes(values), struck=parent.struck or "line-through" in decoration
    )
    if "visibility" in values:
        style = replace(style, invisible=values["visibility"] in ("hidden", "collapse"))
    if (size := _points(values.get("font-size") or values.get("font", "").partition("/")[0])) is not None:
        style = replace(style, tiny=size <= TINY_POINTS)
    if values.get("vertical-align") in ("super", "sub"):
        style = replace(style, script=values["vertical-align"])
    if "color" in values:
        colour = parse_color(values["color"])
        if isinstance(colour, RGBA):
            style = replace(style, colour=colour[:3], transparent=colour.alpha < 0.05)
        else:
            style = replace(style, colour=None, transparent=False)
    for name in ("background", "background-color", "background-image"):
        background = parse_color(values[name]) if values.get(name, "none") != "none" else RGBA(0, 0, 0, 0)
        if not isinstance(background, RGBA) or 0 < background.alpha < 1:
            style = replace(style, background=None)
        elif background.alpha:
            style = replace(style, background=background[:3])
    return style


def _removes(values: dict[str, str]) -> bool:
    def any_at_most(limit: float, *names: str) -> bool:
        return any((size := _points(values.get(name, ""))) is not None and size <= limit for name in names)

    is_cut_off = values.get("overflow") in ("hidden", "clip")
    return (
        values.get("display") == "none"
        or values.get("mso-hide") == "all"
        or any_at_most(0.04, "opacity")
        or any_at_most(_OFF_SCREEN_POINTS, "left", "right", "top", "margin-left", "text-indent")
        or (is_cut_off and any_at_most(1, "height", "max-height", "width", "max-width"))
        or bool(re.fullmatch(r"rect\(([01](px)?[, ]*){4}\)", values.get("clip", "")))
        or values.get("clip-path") in ("inset(50%)", "inset(100%)", "circle(0)")
        or values.get("transform") == "scale(0)"
    )


def _points(length: str) -> float | None:
    match = re.fullmatch(r"(-?(?:\d{1,9}(?:\.\d*)?|\.\d+))([a-z%]*)", length)
    return float(match[1]) * _POINTS[match[2]] if match and match[2] in _POINTS else None
