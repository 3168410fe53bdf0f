"""Running git."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from jurat.common.errors import InputError

_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
"""Set while a hook runs. They would point git at the hook's checkout from any other folder."""


def git(
    *arguments: str,
    cause: str = "",
    folder: Path | None = None,
    stdin: Iterable[str] = (),
    index: Path | None = None,
    end: bytes = b"\0",
) -> str:
    """What git prints. If it fails, an `InputError` gives `cause` and git's own words. `end` ends each of `stdin`."""
    environment = {key: value for key, value in os.environ.items() if not folder or key not in _OF_A_HOOK}
    environment |= {"GIT_INDEX_FILE": str(index)} if index else {}
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    given = b"".join(os.fsencode(entry) + end for entry in stdin)
    try:
        done = subprocess.run(command, capture_output=True, input=given, cwd=folder, env=environment, check=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{cause} git could not be run: {error}".strip()) from None
    found_nothing = done.returncode == 1 and ("check-ignore" in arguments or arguments[0] == "grep")
    if done.returncode and not found_nothing:
        said = done.stderr.decode(errors="replace").strip()
        raise InputError(f"{cause} git {arguments[0]} failed{': ' * bool(said)}{said}".strip())
    return os.fsdecode(done.stdout)
