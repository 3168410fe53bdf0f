"""What is installed is all of what is here."""

import shutil
import subprocess
import sys
import zipfile

import jurat
from tests.support.samples import REPO

PLACES = {"agents/jurat": "jurat", "prompts": "jurat/prompts", "rubrics": "jurat/rubrics", "schemas": "jurat/schemas"}


def test_the_wheel_holds_every_module_and_data_file(tmp_path):
    for folder in PLACES:
        shutil.copytree(REPO / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPO / name, tmp_path)
    expected = {
        f"{package}/{path.relative_to(tmp_path / folder).as_posix()}"
        for folder, package in PLACES.items()
        for path in (tmp_path / folder).rglob("*")
        if path.is_file()
    }
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=tmp_path, check=True)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    assert expected <= set(zipfile.ZipFile(wheel).namelist())


def test_every_public_name_resolves():
    assert [getattr(jurat, name).__name__ for name in jurat.__all__] == jurat.__all__
