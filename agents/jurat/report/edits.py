"""Two versions of a passage as one text, with the words that changed marked."""

import re
from difflib import SequenceMatcher

from markupsafe import Markup

from jurat.report.words import printable

_TOKEN = re.compile(r"\s*(?:\w+|\S)")


def marked_edit(old: str, new: str) -> Markup:
    before, after = _TOKEN.findall(printable(old)), _TOKEN.findall(printable(new))
    pieces = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        gone, fresh = "".join(before[start:end]), "".join(after[new_start:new_end])
        if change == "equal":
            pieces.append(Markup("{}").format(fresh))
            continue
        for tag, words in (("del", gone), ("ins", fresh)):
            space = " " * words.startswith(" ")
            pieces += [Markup("{0}<{1}>{2}</{1}>").format(space, tag, words.strip())] if words else []
    return Markup("").join(pieces)
