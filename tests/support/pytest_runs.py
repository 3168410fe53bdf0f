"""Runs pytest in a scratch project."""

import subprocess
import sys


def run_pytest(*arguments):
    """In a process of its own, with no plugin but Jurat's, which is loaded by its entry point's name."""
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-p", "jurat", "-q", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)
