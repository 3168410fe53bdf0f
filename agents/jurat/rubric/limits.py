"""How large a rubric may be."""

from pathlib import Path

from jurat.common.errors import InputError

MAX_CHARACTERS = 2_000_000
MAX_CRITERIA = 2_000
MAX_INHERITED = 100


def check_length(text: str, path: Path) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path}: longer than the limit of {MAX_CHARACTERS:,} characters")


def check_count(criteria: int, path: Path) -> None:
    if criteria > MAX_CRITERIA:
        raise InputError(f"{path}: past the limit of {MAX_CRITERIA:,} criteria")
