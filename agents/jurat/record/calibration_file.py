"""A calibration as a file."""

import json
import re
from pathlib import Path

from jurat.common.errors import InputError, check_version
from jurat.common.files import build, read_text, write_whole
from jurat.verdict.calibration import Calibration


def save_calibration(calibration: Calibration, path: str | Path) -> None:
    text = json.dumps(calibration.model_dump(mode="json"), ensure_ascii=False, indent=1)
    text = re.sub(r"\[\n[-+\d.e,\s]+\]", lambda numbers: "".join(numbers[0].split()), text)  # a list to a line
    write_whole(Path(path), f"{text}\n".encode())


def load_calibration(path: str | Path) -> Calibration:
    try:
        data = json.loads(read_text(Path(path)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    check_version(data, path)
    if not isinstance(data, dict) or "map" not in data:
        raise InputError(f"{path}: not a calibration. Make one with `jurat calibrate --save`.")
    return build(Calibration, data, path)
