"""Writes fixtures."""

from pathlib import Path

import yaml

BASE = {"rubric": "../rubric.yaml", "artifact": "../doc.md", "author": "human", "judges": ["compat/a", "compat/b"]}


def write(name="one.yaml", **keys):
    path = Path("fixtures", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(BASE | {"expect": {"outcome": "pass"}} | keys), encoding="utf-8")
    return path
