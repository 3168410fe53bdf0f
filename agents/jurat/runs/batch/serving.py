"""The files that serve every review of a batch. A change to one bears on all the artifacts."""

import os
from pathlib import Path

from jurat.common.base import several
from jurat.common.config import FILE_NAME, SETTINGS_FROM, Config, project_folders
from jurat.engine.options import Options
from jurat.rubric.load import rubric_files


def serving_paths(options: Options, config: Config) -> list[Path]:
    """Files, folders and globs. What `jurat.toml` names counts only where no option replaces it."""
    rubrics = several(options.get("rubric")) or [*several(config.rubric), *config.overlays]
    named = [*several(options.get("context")), options.get("sources"), options.get("calibration") or config.calibration]
    named += several(options.get("precedents")) or config.precedents
    named += [file for file in (options.get("input"), options.get("reference")) if isinstance(file, Path)]
    settings = []
    for folder in project_folders(Path(os.environ.get(SETTINGS_FROM) or ".")):  # the change may have deleted one
        settings.append(folder / FILE_NAME)
        if settings[-1].is_file():
            break
    paths = [Path(each) for each in named if isinstance(each, str | os.PathLike) and "\0" not in str(each)]
    return [*rubric_files([*rubrics, *several(options.get("overlays"))]), *paths, *settings]
