"""What a review is about: files, a patch, or the change in a git checkout. The diff library is imported on use."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from jurat.artifact.model import Artifact, GitChange, Inline, Input
from jurat.artifact.read import read_artifact
from jurat.common.errors import InputError

_PATCH_SUFFIXES = (".diff", ".patch")


def read_under_review(
    inputs: Sequence[Input], diff: object = None, apart: Sequence[object] = ()
) -> tuple[Artifact, list[Input]]:
    """The artifact, and the files or texts that it was read from.

    `diff` is a git ref, a patch file or a patch's text. With a ref, `inputs` are the paths to keep to, and the paths
    among `apart` serve the review, so they are no part of the change unless git tracks them.
    """
    if diff is None and not (inputs and all(map(_is_patch, inputs))):
        artifact = read_artifact(inputs)
        if all(passage.kind == "background" for passage in artifact.passages):
            raise InputError(f"Nothing to review: {artifact.sources[0].name} has no turn by the assistant.")
        return artifact, list(inputs)
    from jurat.artifact.diff.checkout import locate
    from jurat.artifact.diff.read import read_git_change, read_patches

    if diff is None:
        return read_patches(inputs), list(inputs)
    if isinstance(diff, GitChange):  # from a record, to be reviewed again
        return read_git_change(locate(diff.ref, diff.paths, diff.apart)), []
    if patch := _as_patch(diff):
        if inputs:
            raise InputError("A patch is reviewed whole, so name no other path. Give other files with --context.")
        return read_patches([patch]), [patch]
    if len(paths := _paths(inputs)) < len(inputs):
        raise InputError("With a git ref, give only the paths to keep to, and no text.")
    return read_git_change(locate(str(diff), paths, [*filter(os.path.isfile, _paths(apart))])), []


def read_change_again(change: GitChange | None, patches: Sequence[str], folder: Path) -> Artifact:
    """A reviewed change as it is now. Paths start from `folder`."""
    from jurat.artifact.diff.read import read_git_change, read_patches

    return read_git_change(change, folder) if change else read_patches(patches, folder)


def with_whole_files(sources: Artifact | None, artifact: Artifact) -> Artifact | None:
    """The sources that the user gave, then the files that the change edits."""
    whole = artifact.whole_files
    if not whole or not sources:
        return whole or sources
    given = {source.name for source in sources.sources}
    more = [passage for passage in whole.passages if passage.source.name not in given]
    return replace(
        sources,
        sources=(*sources.sources, *(source for source in whole.sources if source.name not in given)),
        passages=(*sources.passages, *(replace(p, number=n) for n, p in enumerate(more, len(sources.passages) + 1))),
    )


def _paths(given: Sequence[object]) -> list[str]:
    return [os.fspath(each) for each in given if isinstance(each, str | os.PathLike)]


def _is_patch(given: Input) -> bool:
    if isinstance(given, Inline):
        return given.name.lower().endswith(_PATCH_SUFFIXES)
    return os.fspath(given).lower().endswith(_PATCH_SUFFIXES) and Path(given).is_file()


def _as_patch(diff: object) -> Input | None:
    """None if it is a git ref."""
    if isinstance(diff, Inline | os.PathLike):
        return diff
    if not isinstance(diff, str) or not diff.strip():
        raise InputError("diff must be a git ref, a patch file or a patch's text, and this one is none of them")
    if diff == "-":
        return Inline(sys.stdin.buffer.read().decode(errors="replace"), "change.patch")
    if "\n" in diff:
        return Inline(diff, "change.patch")
    return diff if diff.lower().endswith(_PATCH_SUFFIXES) else None
