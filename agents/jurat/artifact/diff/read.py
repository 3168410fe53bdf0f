"""A change as one artifact: a source for each file, and a passage for each run of added, removed or untouched lines."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from jurat.artifact.diff.checkout import Checkout
from jurat.artifact.diff.patch import LINK, SUBMODULE, FileEdit, applied, parse_patch
from jurat.artifact.diff.text import HunkRun, runs
from jurat.artifact.document import Fields, check_length, clean
from jurat.artifact.inputs import MAX_FILES, name_of
from jurat.artifact.model import Artifact, GitChange, Inline, Input, Passage, Source
from jurat.artifact.passages import pieces
from jurat.artifact.readers import formats, markdown
from jurat.artifact.readers.images import could_matter
from jurat.artifact.risk_and_authors import authors, stated_in_opening, stated_risk
from jurat.artifact.sending import holds_keys, withheld
from jurat.common.errors import InputError
from jurat.common.files import blob_hash, decode, one_line_end, read_bytes
from jurat.verdict.findings import Unread

MAX_WHOLE_FILE = 100_000
"""In characters. A longer file is most often generated, and is shown only where it changed."""


def read_git_change(change: GitChange, folder: Path | None = None) -> Artifact:
    """Names start from `folder`, which is the working folder unless given."""
    checkout, here = Checkout(change, folder), (folder or Path()).resolve()

    def name(path: str) -> str:
        return Path(os.path.relpath(checkout.top / path, here)).as_posix()

    builder = _ChangeBuilder(name, lambda edit: checkout.text_of(edit.path), change.paths, checkout.bytes_of)
    builder.add(checkout.edits())
    for path, cause in checkout.not_added.items():
        what = f"{cause}, and not in git. Add it with `git add`, or ignore it"
        builder.unread.append(Unread(file=clean(name(path)), what=what, text=not path.endswith(".DS_Store")))
    return replace(builder.finish(change.title), change=change)


def read_patches(patches: Sequence[Input], folder: Path = Path()) -> Artifact:
    """A series is one change. A patch held in memory draws on no file."""
    on_disk = not any(isinstance(patch, Inline) for patch in patches)
    builder = _ChangeBuilder(str, lambda edit: _from_working_tree(edit, folder) if on_disk else None)
    names = [patch.name if isinstance(patch, Inline) else name_of(Path(patch)) for patch in patches]
    for name, given in zip(names, patches, strict=True):
        edits, remarks = parse_patch(given.text if isinstance(given, Inline) else _patch_text(folder / given), name)
        builder.add(edits)
        if remarks:  # in a series, they may be all of a patch in a form that is not understood
            builder.add_remarks(name, remarks)
    return builder.finish(PurePosixPath(names[0]).stem)


def _patch_text(path: Path) -> str:
    """A carriage return is part of a line here, and each file in a patch can have an encoding of its own."""
    data = read_bytes(path)
    is_from_powershell = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return decode(data, path) if is_from_powershell else data.decode("utf-8-sig", errors="replace")


def _from_working_tree(edit: FileEdit, folder: Path) -> str | None:
    """Whoever wrote the patch chose the path, so it reaches only what naming the working folder would."""
    file = folder / edit.path
    with suppress(InputError, OSError, ValueError):
        if file.is_file() and not withheld([file], folder):
            return applied(edit, decode(read_bytes(file), file))
    return None


class _ChangeBuilder:
    def __init__(
        self,
        name: Callable[[str], str],
        text_of: Callable[[FileEdit], str | None],
        named: Iterable[str] = (),
        bytes_of: Callable[[str], bytes | None] = lambda path: None,
    ) -> None:
        self.unread: list[Unread] = []
        self._name, self._text_of, self._bytes_of = name, text_of, bytes_of
        self._named = {os.path.normpath(path) for path in named}
        self._runs: dict[str, list[HunkRun]] = {}
        self._blobs: dict[str, str] = {}
        self._whole: dict[str, str] = {}
        self._fields: dict[str, Fields] = {}
        self._characters = 0
        self._has_edits = False

    def add(self, edits: Sequence[FileEdit]) -> None:
        if len(self._runs) + len(edits) > MAX_FILES:
            raise InputError(f"The change is past the limit of {MAX_FILES:,} files. Name the paths to review.")
        self._has_edits |= bool(edits)
        for edit in edits:
            name, old_name = clean(self._name(edit.path)), clean(self._name(edit.old or edit.path))
            shown = list(runs(edit, name, old_name))
            whole = self._whole_text(edit)
            if edit.hunks and name not in self._named and _is_key_file(edit, whole):
                shown = [HunkRun(f"{shown[0].text} (a key file, so its content is not shown)", is_own=True)]
                self._not_shown(edit, name, "a key file, which is sent only if it is named", may_hold_text=True)
            elif self._brings_a_large_picture(edit, whole):
                self.unread.append(Unread(file=name, what="a picture", text=False, unseen_image=True))
            elif edit.is_binary:
                self._not_shown(edit, name, "a binary file", may_hold_text=not formats.is_picture_or_font(name))
            elif whole:
                self._add_whole(edit, name, one_line_end(clean(whole)))
            self._add_runs(name, shown, edit.blob)

    def add_remarks(self, name: str, remarks: str) -> None:
        lines = ["The patch's description:", *clean(remarks).splitlines()]
        self._add_runs(name, [HunkRun("\n  ".join(lines), is_own=True)], blob_hash(clean(remarks).encode()))

    def finish(self, title: str) -> Artifact:
        if not self._has_edits:
            causes = (f"{unread.file}: {unread.what}" for unread in self.unread[:10])
            raise InputError("\n".join([f"Nothing to review: {title} changes no file.", *causes]))
        changed = [(self._source(name, shown, title), shown) for name, shown in self._runs.items()]
        whole = [
            (Source(name, text, blob_hash(text.encode()), in_change=True), [HunkRun(text, True, 1, advances=True)])
            for name, text in self._whole.items()
        ]
        return replace(_artifact(changed), unread=tuple(self.unread), whole_files=_artifact(whole) if whole else None)

    def _add_runs(self, name: str, shown: list[HunkRun], blob: str) -> None:
        self._characters += sum(len(run.text) for run in shown)
        check_length(self._characters, name)
        self._runs.setdefault(name, []).extend(shown)
        self._blobs[name] = blob_hash((self._blobs[name] + blob).encode()) if name in self._blobs else blob

    def _not_shown(self, edit: FileEdit, name: str, cause: str, *, may_hold_text: bool) -> None:
        """A deletion is known in full from its heading. Anything else brings in content that no judge saw."""
        self.unread.append(Unread(file=name, what=cause, text=may_hold_text and bool(edit.new)))

    def _brings_a_large_picture(self, edit: FileEdit, whole: str) -> bool:
        """Git LFS shows one as a few lines of text."""
        if not (edit.new and formats.is_picture(edit.new) and (edit.is_binary or edit.hunks)) or edit.modes[1] == LINK:
            return False
        data = self._bytes_of(edit.new)
        return could_matter(whole.encode(errors="replace") if data is None and whole else data)

    def _whole_text(self, edit: FileEdit) -> str:
        """A file with edited lines, as the change leaves it. Empty where that is not at hand."""
        if not (edit.hunks and edit.new) or edit.modes[1] in (LINK, SUBMODULE):
            return ""
        return (self._text_of(edit) or "") if edit.old else edit.side("+")

    def _add_whole(self, edit: FileEdit, name: str, text: str) -> None:
        """A new file is no source, since it is whole in the change already."""
        if formats.markup_of(name) == "markdown":
            document = markdown.read(text, name)
            self._fields[name] = document.fields + stated_in_opening(document)
        if edit.old and len(text) > MAX_WHOLE_FILE:
            self.unread.append(Unread(file=name, what="the parts that did not change, as it is long", text=False))
        elif edit.old and text.strip():
            self._whole[name] = text

    def _source(self, name: str, shown: list[HunkRun], title: str) -> Source:
        fields = self._fields.get(name, [])
        described = {"id": title, "title": title, "type": "pull-request"}
        if risk := stated_risk(fields):
            described["risk"] = risk
        text = "\n".join(run.text for run in shown)
        return Source(name, text, self._blobs[name], described, authors(fields, name), in_change=True)


def _is_key_file(edit: FileEdit, whole: str) -> bool:
    versions = ((edit.old, edit.side("-")), (edit.new, whole or edit.side("+")))
    return any(holds_keys(path, text) for path, text in versions if path)


def _artifact(files: list[tuple[Source, list[HunkRun]]]) -> Artifact:
    """Each source's text is its runs, one under another."""
    passages: list[Passage] = []
    for source, shown in files:
        at = 0
        for run in shown:
            line, counted = run.line or 0, 0
            for start, end in pieces(run.text) if run.text.strip() else ():
                first = line + run.advances * run.text.count("\n", counted, start)
                line, counted = first + run.advances * run.text.count("\n", start, end), end
                passages.append(
                    Passage(
                        len(passages) + 1,
                        source,
                        at + start,
                        at + end,
                        lines=(first, line) if run.line else None,
                        kind="own" if run.is_own else "background",
                    )
                )
            at += len(run.text) + 1
    return Artifact(tuple(source for source, _ in files), tuple(passages))
