"""Writes a tree of files."""

from pathlib import Path


def write(name: str, content: str | bytes = "Some words.") -> Path:
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
