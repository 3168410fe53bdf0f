"""Whether a checklist's lists with no boxes are items or notes. One that could be either is an error."""

import re
from collections.abc import Sequence
from pathlib import Path

from jurat.common.errors import InputError
from jurat.rubric import priorities
from jurat.rubric.outline import PlainList, Section
from jurat.rubric.rows import fold

_ITEMS = re.compile(
    r"(acceptance|success|exit|done) criteria|criteria|acceptance|acs?|(\w+ ){0,2}requirements|definition of done|dod"
    r"|done when|check ?list|checks|(sub ?)?tasks|to ?dos?|deliverables"
)
_NOTES = re.compile(
    r"((background|additional|technical|implementation|other|general) )?notes?|background|additional context"
    r"|out of scope|non goals|(steps|how) to reproduce|repro(duction)?( steps)?|(related|useful) (issues|tickets|links)"
    r"|related|resources|further reading|instructions|how to (use|score|run)( .*)?|scoring( .*)?|about this .*"
)
_OF_A_TICKET = re.compile(
    r"context|summary|description|overview|problem( statement)?|motivation|why|(user )?story|details|environment"
    r"|(current|actual) (behaviou?r|results?)|impact|(open )?questions|dependencies|examples?|screenshots|logs|steps"
)
"""In a checklist for documents, these could as well be categories of items."""
_LINK_OR_STAMP = re.compile(
    r"<?https?://\S+|\[[^\]]*\]\(\S*\)|\W*(version|(last )?updated|date|owner|author|status|assignee|reporter)\W*:.*",
    re.IGNORECASE,
)


def take_plain_lists(sections: Sequence[Section], path: Path) -> None:
    """Add those that are items to their sections' blocks."""
    with_blocks = [section for section in sections if section.blocks]
    is_ticket = not any(map(_is_a_category, with_blocks))
    unclear = []
    for section in sections:
        for plain in section.lists:
            are_items = _are_items(plain, section, is_ticket=is_ticket) if with_blocks else True
            if are_items:
                section.blocks = sorted([*section.blocks, *plain.entries], key=lambda block: block.line)
            elif are_items is None:
                unclear.append(plain)
    if unclear:
        raise InputError(
            f"{path}: {', '.join(map(_lines, unclear[:20]))}: a list with no boxes could be items or notes. "
            "Start each item with `- [ ] `, and put notes under a heading `Notes`."
        )


def _is_a_category(section: Section) -> bool:
    """A ticket has none: its boxes are under no heading, or under one such as Acceptance criteria."""
    return bool(section.headings) and not any(_ITEMS.fullmatch(_words(name)) for name in section.headings)


def _are_items(plain: PlainList, section: Section, *, is_ticket: bool) -> bool | None:
    """None if nothing tells. Of the names above the list, the nearest that tells decides."""
    if any(priorities.in_text(entry.text) for entry in plain.entries):
        return True
    if all(_LINK_OR_STAMP.fullmatch(entry.text) for entry in plain.entries):
        return False
    for name in (plain.lead_in, *reversed(section.headings)):
        words = _words(name)
        if _ITEMS.fullmatch(words) or priorities.of_group([name]):
            return True
        if _NOTES.fullmatch(words) or (is_ticket and _OF_A_TICKET.fullmatch(words)):
            return False
    opens_a_ticket = is_ticket and not (section.headings or section.blocks)
    return False if opens_a_ticket else None


def _lines(plain: PlainList) -> str:
    first, last = plain.entries[0].line, plain.entries[-1].line
    return f"line {first}" if first == last else f"lines {first}-{last}"


def _words(name: str) -> str:
    return re.sub(r"^\d[\d ]*", "", fold(name))
