"""A git checkout to make changes in."""

import os
import subprocess
from pathlib import Path

import pytest


def git(*arguments):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments], check=True)


def commit(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        with Path(name).open("a", encoding="utf-8") as file:
            file.write(f"A line of {name}\n")
    git("add", "-A")
    git("commit", "-qm", "change")


@pytest.fixture
def checkout(project, monkeypatch):
    """On a branch that has just left `main`."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(project.parent))
    git("init", "-qb", "main")
    commit("docs/same.md", "docs/edited.md", "docs/old.md", "docs/gone.md", "lone/only.md")
    git("checkout", "-qb", "work")
