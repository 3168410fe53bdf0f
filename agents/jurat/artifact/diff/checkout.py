"""The change in a git checkout: all that differs from where the branch left a ref."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from jurat.artifact.diff.patch import FileEdit, parse_patch
from jurat.artifact.git import fork_point, git, known_pathspecs, top_of_checkout, untracked
from jurat.artifact.inputs import MAX_FILES
from jurat.artifact.model import GitChange
from jurat.common.errors import InputError
from jurat.common.files import MAX_BYTES, STATE_FOLDER, read_bytes

_DIFF = (
    *("-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false", "diff", "--no-color", "--no-relative"),
    *("--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/", "--full-index", "--find-renames"),
    *("--unified=3", "--inter-hunk-context=0", "--diff-algorithm=histogram", "--indent-heuristic"),
    *("--submodule=short", "--ignore-submodules=dirty"),
)
"""So that nobody's git settings change or hide what is reviewed."""
_RANGE = re.compile(r"\.\.\.?")
_REPORT = re.compile(rb'\A\s*\Z|<testsuite|sarif-schema|"format_version":\s*\d+,\s*"id":\s*"EVAL-')
_SAVED = re.compile(r"\.[0-9a-f]{12}(\.(json|yaml|md)|/[^/]+\.json)$")
_BESIDE_HISTORY = (".lock", ".index", ".events.lock", "events.jsonl", "scoring.jsonl")
_SNIFFED = 8000
"""As git does, a file is taken for binary if it has a NUL within this many bytes."""


def locate(ref: str, paths: Sequence[str] = (), apart: Sequence[str] = ()) -> GitChange:
    """`REF` compares with the working tree. `A..B` and `A...B` compare with the commit B."""
    top_of_checkout()
    since, *head = (name or "HEAD" for name in _RANGE.split(ref, maxsplit=1))
    base = fork_point(since, *head)
    branch = head[0] if head else git("branch", "--show-current").strip() or "HEAD"
    title = " ".join([f"{branch} since {since}", *(["in", *paths] if paths else [])])
    return GitChange(ref=ref, base=base, head=next(iter(head), None), title=title, paths=(*paths,), apart=(*apart,))


class Checkout:
    """Reads a change from the checkout around `folder`. It writes nothing to the user's index."""

    def __init__(self, change: GitChange, folder: Path | None = None) -> None:
        self._change, self._folder = change, folder
        self.top = top_of_checkout(folder)
        self.not_added: dict[str, str] = {}
        """The new files and folders that are left out until git tracks them, each with the cause."""

    def edits(self) -> list[FileEdit]:
        change = self._change
        specs = [spec for path in change.paths for spec in known_pathspecs(path, change.base, self._folder)]
        with self._index_with_new_files(specs or [":/"]) as index:
            edits = self._diff(index, "--", *specs)
            # An attribute can make git call any file binary, and the change itself can set that attribute.
            disguised = [edit for edit in edits if edit.is_binary and edit.new and self.text_of(edit.new) is not None]
            names = [f":(top,literal){name}" for edit in disguised for name in (edit.old, edit.new) if name]
            as_text = {edit.path: edit for edit in self._diff(index, "--text", "--", *names)} if names else {}
        return [as_text.get(edit.path, edit) for edit in edits]

    def text_of(self, path: str) -> str | None:
        """A file as the change leaves it. None if it is binary, a link, or past the limit on a file's size."""
        if self._change.head:
            text = self._committed(path)
            return None if "\0" in text or len(text) > MAX_BYTES else text
        file = self.top / path
        with suppress(OSError):
            if not file.is_symlink() and file.stat().st_size <= MAX_BYTES and b"\0" not in _start_of(file):
                return os.fsdecode(file.read_bytes())
        return None

    def bytes_of(self, path: str) -> bytes | None:
        """A file as the change leaves it. None if it can't be read."""
        with suppress(InputError):
            return os.fsencode(self._committed(path)) if self._change.head else read_bytes(self.top / path)
        return None

    def _committed(self, path: str) -> str:
        return git("cat-file", "blob", f"{self._change.head}:{path}", folder=self._folder)

    def _diff(self, index: Path | None, *more: str) -> list[FileEdit]:
        commits = filter(None, (self._change.base, self._change.head))
        text = git(*_DIFF, *commits, *more, folder=self._folder, index=index)
        return parse_patch(text, self._change.title)[0]

    @contextmanager
    def _index_with_new_files(self, specs: list[str]) -> Iterator[Path | None]:
        """With them in a copy of the index, git shows new files, and sees that one is a deleted file moved."""
        new = [] if self._change.head else list(self._new_files(specs))
        if len(new) > MAX_FILES:
            raise InputError(f"The change is past the limit of {MAX_FILES:,} files. Should git ignore {new[-1]}?")
        if not new:
            yield None
            return
        with TemporaryDirectory() as scratch:
            index = Path(scratch, "index")
            shutil.copy2(self.top / git("rev-parse", "--git-path", "index", folder=self.top).strip(), index)
            add = ("add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul")
            git(*add, folder=self.top, stdin=(f":(literal){name}" for name in new), index=index)
            yield index

    def _new_files(self, specs: list[str]) -> Iterator[str]:
        here = (self._folder or Path()).resolve()
        apart = [(here / name).resolve() for name in self._change.apart]
        named = [(here / name).resolve() for name in self._change.paths]
        for name in untracked(*specs, folder=self._folder):
            file = self.top / name
            if STATE_FOLDER in PurePosixPath(name).parts or file in apart or _is_report(file):
                continue
            hidden = re.match(r"(?:.*?/)??\.[^/]*", name)
            if name.endswith("/"):
                self.not_added[name] = "a checkout of its own"
            elif hidden and not any(each.is_relative_to(self.top / hidden[0]) for each in named):
                self.not_added[hidden[0]] = "hidden"
            else:
                yield name


def _start_of(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(_SNIFFED)


def _is_report(file: Path) -> bool:
    """A record, a report, or the empty file that the shell made for one. Judges must not read earlier verdicts."""
    if _SAVED.search(file.as_posix()) or (file.name in _BESIDE_HISTORY and (file.parent / "history").is_dir()):
        return True
    with suppress(OSError):
        return file.suffix in (".json", ".sarif", ".xml") and file.is_file() and bool(_REPORT.search(_start_of(file)))
    return False
