"""What wikis and editors put in the attributes of their HTML, and a person sees as words, ticks and pictures."""

import re
from html import escape
from itertools import islice
from xml.etree.ElementTree import Element

_CDATA = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S | re.I)
_WORDS = {
    "ac:emoticon": ("ac:name", "[{}]"),
    "ri:attachment": ("ri:filename", "[attachment: {}]"),
    "ri:blog-post": ("ri:content-title", "[page: {}]"),
    "ri:page": ("ri:content-title", "[page: {}]"),
    "ri:user": ("ri:username", "[user {}]"),
    "ri:url": ("ri:value", "<{}>"),
    "time": ("datetime", "{}"),
    "progress": ("value", "[progress: {}]"),
    "meter": ("value", "[meter: {}]"),
}
_SELF_CONTAINED = {"anchor", "status", "toc", "cheese", "create-from-template", "livesearch", "pagetreesearch"}
_TASK_LISTS = {"inline-task-list", "task-list", "checklist", "to-do-list"}
_BOX_WITHIN = 8
_DONE = {"checked", "checkbox-on", "is-checked", "task-done"}


def with_cdata_as_text(page: str) -> str:
    """An HTML parser takes CDATA for a comment, and Confluence keeps its code blocks in it."""
    return _CDATA.sub(lambda found: found[0] if found[2] is None else escape(found[2]), page)


def words_of(element: Element) -> str:
    """The words that stand for an element with none of its own."""
    if element.tag == "ac:structured-macro":
        return f"[{element.get('ac:name', 'macro')}] "
    if element.tag == "ac:parameter":
        return f" {element.get('ac:name')}: " if element.get("ac:name") else " "
    if element.tag in _WORDS and not (element.text or "").strip():
        attribute, form = _WORDS[element.tag]
        return form.format(element.get(attribute, ""))
    return ""


def task_state(element: Element, parent: Element) -> bool | None:
    """Whether it is a task that is done. None if it is no task."""
    classes = set(element.get("class", "").split())
    if element.tag == "ac:task":
        return any(inner.tag == "ac:task-status" and (inner.text or "").strip() == "complete" for inner in element)
    if element.tag == "input":
        return "checked" in element.attrib if element.get("type", "").lower() in ("checkbox", "radio") else None
    for attribute in ("aria-checked", "data-checked", "data-task-state"):
        if attribute in element.attrib:
            return element.attrib[attribute].lower() in ("true", "done")
    if classes & {"checkbox-on", "checkbox-off"}:
        return "checkbox-on" in classes
    in_task_list = _TASK_LISTS.intersection(parent.get("class", "").split()) or "data-inline-task-id" in element.attrib
    if element.tag == "li" and (in_task_list or classes & {*_DONE, "unchecked"}):
        start = islice(element.iter(), _BOX_WITHIN)
        has_own_box = any(inner.tag == "input" or "checkbox" in inner.get("class", "") for inner in start)
        return None if has_own_box else bool(classes & _DONE)
    return None


def image_link(element: Element) -> str:
    if element.tag == "ac:image":
        return next((inner.get("ri:filename") or inner.get("ri:value", "") for inner in element), "")
    first_of_set = element.get("srcset", "").strip().partition(" ")[0]
    return (element.get("src") or element.get("href") or element.get("xlink:href") or first_of_set).strip()


def fetches_its_content(element: Element) -> bool:
    """Whether it is a macro that shows what is kept elsewhere: another page, a diagram, a list of tickets."""
    if element.tag != "ac:structured-macro" or element.get("ac:name") in _SELF_CONTAINED:
        return False
    return not any(inner.tag in ("ac:rich-text-body", "ac:plain-text-body") for inner in element)
