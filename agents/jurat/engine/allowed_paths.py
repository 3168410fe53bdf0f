"""Anyone may have written a record, so the paths in it reach only what naming the working folder would."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from jurat.artifact.inputs import files_in, name_of
from jurat.artifact.sending import withheld
from jurat.common.base import several
from jurat.common.config import Config
from jurat.common.errors import InputError
from jurat.engine.options import PanelOptions
from jurat.engine.panel import Panel
from jurat.providers.local import is_on_this_machine
from jurat.record.model import Stamp
from jurat.rubric.load import rubric_files


def check_reach(stamp: Stamp, config: Config, allowed: Sequence[str | Path]) -> None:
    """`allowed` are the files and folders that the user named. What `jurat.toml` names, any review would send."""
    configured = rubric_files([*filter(None, [config.rubric]), *config.overlays], strict=False)
    roots = [Path(each).resolve() for each in (*allowed, *configured, *config.precedents)]
    # A stage at a time, so that no folder is walked before it is known to be within reach.
    for paths in _named(stamp):
        for path, why in withheld(paths).items():
            if not any(_reaches(root, path) for root in roots):
                raise InputError(f"its record names {path}, which is {why.cause}. To send it, add --allow {path}")


def check_change(names: Sequence[str], allowed: Sequence[str | Path]) -> None:
    """A change in git takes in the whole checkout, of which the working folder may be only a part."""
    roots = [Path(each).resolve() for each in allowed]
    for name in names:
        if name.startswith("../") and not any(map((Path.cwd() / name).resolve().is_relative_to, roots)):
            folder = Path(name).parent
            raise InputError(f"its change holds {name}, outside the working folder. To send it, add --allow {folder}")


def check_downloads(panel: Panel, chosen: PanelOptions, config: Config) -> None:
    """A model is downloaded only if the user or `jurat.toml` names it, and never on a record's word."""
    named = [*several(chosen.get("judges")), chosen.get("extractor"), chosen.get("challenger")]
    named += [*config.panel.judges, config.panel.extractor, config.panel.challenger]
    for member in panel.members:
        if member.api.served_here and member.name not in named and not is_on_this_machine(member.model):
            raise InputError(
                f"its record names {member.name}, which is not on this machine. "
                "To use it, name it with --judge, or under [panel] in jurat.toml"
            )


def _named(stamp: Stamp) -> Iterator[list[Path]]:
    beside = (file.name for file in stamp.files if file.role not in ("artifact", "image") and not file.inline)
    names = [*stamp.inputs, *beside, *(stamp.given.diff.paths if stamp.given.diff else ())]
    precedents = [*stamp.precedents.sources, *stamp.precedents.rows] if stamp.precedents else []
    yield [_place(name) for name in (*names, *precedents)]
    yield [Path(name_of(file)) for file in rubric_files(stamp.rubric.sources, strict=False)]
    for name in names:
        files = []
        with suppress(InputError):  # building the review says what is wrong
            files = files_in(name)
        yield [Path(file.name) for file in files if not file.folder]


def _place(name: str) -> Path:
    return Path(name_of(Path(name if os.path.lexists(name) else os.path.expanduser(name))))  # noqa: PTH111


def _reaches(root: Path, path: Path) -> bool:
    target = Path(os.path.realpath(path))
    return target == root or (target.is_relative_to(root) and not withheld([target], root))
