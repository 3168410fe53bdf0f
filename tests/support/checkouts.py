"""A git checkout in the working folder."""

import subprocess
from pathlib import Path


def git(*arguments):
    who = ("-c", "user.name=Ann", "-c", "user.email=ann@example.org", "-c", "commit.gpgsign=false")
    return subprocess.run(["git", *who, *arguments], check=True, capture_output=True).stdout.decode()


def write(files):
    """None deletes a file."""
    for name, content in files.items():
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(files, message="Edit"):
    write(files)
    git("add", "--all")
    git("commit", "--quiet", "--allow-empty", "--message", message)


def branch_from(files):
    """Commit the files to `main`, and go on to the branch `work`."""
    git("init", "--quiet", "--initial-branch=main")
    commit(files, "Start")
    git("switch", "--quiet", "--create", "work")
