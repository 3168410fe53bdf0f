"""Writing a draft, and approving one."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from jurat.common.errors import InputError
from jurat.common.files import decode, dump_yaml, parse_data, read_bytes, write_new, write_whole
from jurat.common.text import one_line
from jurat.rubric.load import approval_hash, began_as_draft, read_rubric, why_unapproved
from jurat.rubric.locate import is_checklist
from jurat.rubric.model import RubricFile
from jurat.rubric.parse import from_data, parse

_APPROVAL = re.compile(r"""^["']?approval["']?[ \t]*:.*\n(?:(?:[ \t]*(?:#.*)?\n)*[ \t]+[^\s#].*\n)*""", re.MULTILINE)
_REVIEWED = re.compile(r"""^["']?human_reviewed["']?[ \t]*:[ \t]*[^\s#]*(.*)\n""", re.MULTILINE)


def comment(*lines: str) -> str:
    return "".join(f"# {''.join(c if c.isprintable() else ' ' for c in line)}\n" for line in lines)


def write_draft(data: Mapping[str, Any], path: str | Path, *, origin: str = "", force: bool = False) -> RubricFile:
    """Save rubric data, as plain JSON values, in a YAML file that can't score until a person approves it.

    `origin` becomes its first comment. With `force`, a file that is there is replaced and kept as `NAME.bak`.
    """
    path = Path(path)
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{path}: a draft is a YAML file, so its name must end in .yaml")
    head: dict[str, Any] = {"format_version": 1, "id": None, "version": "0.1.0", "human_reviewed": False, "lacks": []}
    draft = head | {key: value for key, value in data.items() if key not in ("human_reviewed", "approval")}
    text = comment(
        *filter(None, [origin]),
        "It scores only with a person's approval, which any edit voids: jurat rubric approve FILE --by NAME",
    ) + dump_yaml(draft)
    rubric = from_data(parse_data(text, path), path, text)
    write_new(path, text, force=force)
    return rubric


def approve_rubric(path: str | Path, *, by: str) -> RubricFile:
    """Record in a draft's file that this person has read it and lets it score. The file keeps its comments."""
    path, by = Path(path), one_line(by)
    if not re.search(r"[^\W\d_]", by) or "/" in by or not by.isprintable() or by.lower() in ("name", "human"):
        raise InputError("--by takes the name of the person who has read the draft. A model can't approve one.")
    if is_checklist(path):
        raise InputError(f"{path}: a checklist can't hold an approval. `jurat rubric import` makes a draft of it.")
    saved = read_bytes(path)
    text = decode(saved, path)
    draft = parse(text, path)
    if not began_as_draft(draft):
        raise InputError(f"{path}: is not a draft, and needs no approval. `human_reviewed: false` would make it one.")
    for parent, why in read_rubric(path)[1].items():
        if parent != path:
            raise InputError(f"{path}: it inherits {parent}, and {why}. Approve that first.")
    today = date.today().isoformat()
    edited = _with_approval(text, path, {"by": by, "date": today, "hash": approval_hash(draft, by, today)})
    with suppress(InputError):
        if (approved := parse(edited, path)).approval and not why_unapproved(approved):
            write_whole(path.resolve(), edited.replace("\n", "\r\n" if b"\r\n" in saved else "\n").encode())
            return approved
    raise InputError(f"{path}: could not be updated. It must be writable, with `human_reviewed:` starting a line.")


def _with_approval(text: str, path: Path, approval: dict[str, str]) -> str:
    if path.suffix.lower() == ".json":
        data = parse_data(text, path) | {"human_reviewed": True, "approval": approval}
        return json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    # An edit of the text, since no YAML writer gives back a file's comments and layout exactly.
    text = _APPROVAL.sub(lambda old: "".join(re.findall(r"(?m)^[ \t]*#.*\n", old[0])), text.removesuffix("\n") + "\n")
    block = dump_yaml({"approval": approval})
    edited, found = _REVIEWED.subn(lambda old: f"human_reviewed: true{old[1]}\n{block}", text, count=1)
    return edited if found else f"{text}human_reviewed: true\n{block}"
