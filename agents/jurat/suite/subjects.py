"""Running the subject under test: a command, a Python function or a model."""

import asyncio
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from jurat.base import Json
from jurat.config import project_folders
from jurat.errors import CallError, InputError
from jurat.files import decode, read_text
from jurat.passes.prompts import render
from jurat.providers.answers import InvalidReply
from jurat.providers.base import Request, closed
from jurat.providers.caller import Caller, Question
from jurat.providers.ledger import Call
from jurat.providers.session import Session
from jurat.providers.targets import Target
from jurat.suite.fixture import Fixture, SubjectUnderTest
from jurat.suite.recording import Output, model_name, short_hash

MAX_OUTPUT = 10_000_000
_KEPT_OF_ERRORS = 2_000
_SECRET_VARIABLE = re.compile(r"(?:^|_)(?:\w*KEY|TOKEN|SECRET|PASSWORD)$", re.I)


def origin(fixture: Fixture) -> dict[str, str]:
    """The hash of all that a recorded output depends on. Empty for a subject that runs every time."""
    subject = fixture.spec.subject
    if not subject or not (subject.model or subject.recorded):
        return {}
    found = {"input": short_hash(fixture.input)}
    if subject.model:
        request = _request(fixture, subject, "")
        return found | {"model": subject.model, "prompt": short_hash([request.system, request.task])}
    return found | {"command": short_hash(subject.command or subject.python)}


async def ask_model(
    fixture: Fixture, subject: SubjectUnderTest, target: Target, session: Session, on_call: Callable[[Call], None]
) -> Output:
    calls: list[Call] = []

    def request(problem: str) -> Request:
        return _request(fixture, subject, problem)

    try:
        # The role only labels the bill, and a subject's calls are no part of any record.
        question = Question("judge", request(""), _output_in, again=request)
        text = await Caller(target, session, None, (), calls.append).ask(question)
    finally:
        for call in calls:
            on_call(call)
    return _output(text, model_name("".join(calls[0].reported[-1:])))


def _request(fixture: Fixture, subject: SubjectUnderTest, problem: str) -> Request:
    system = read_text(fixture.path(subject.system_file)) if subject.system_file else subject.system
    schema = closed({"output": {"type": "string"}})
    return Request(system or render("subject_system"), (fixture.input,), render("subject", problem=problem), schema)


def _output_in(reply: Json) -> str:
    if not isinstance(output := reply.get("output"), str) or not output.strip():
        raise InvalidReply('the reply has no text under "output"')
    return output


async def run_program(fixture: Fixture, subject: SubjectUnderTest) -> Output:
    """Raises `CallError` if it fails, hangs or prints nothing."""
    command = subject.command
    if subject.python:
        folders = [*project_folders(fixture.folder), *(Path(entry).resolve() for entry in ("", *sys.path))]
        command = (sys.executable, "-m", "jurat.suite.call", subject.python, *map(str, folders))
    with TemporaryFile() as given, TemporaryFile() as errors:
        given.write(fixture.input.encode(errors="replace"))
        given.seek(0)
        code, printed = await _run(command, fixture.folder, given.fileno(), errors.fileno(), subject.timeout)
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - MAX_OUTPUT))
        complaint = _redact(errors.read().decode(errors="replace")).strip()[-_KEPT_OF_ERRORS:]
    if code or not printed.strip():
        what = f"exited with code {code}" if code else "produced no text"
        raise CallError("\n".join(filter(None, [f"it {what}", complaint])))
    return _output(decode(printed, "the subject's output"))


async def _run(command: Sequence[str], folder: Path, stdin: int, stderr: int, timeout: float) -> tuple[int, bytes]:
    try:
        process = await asyncio.create_subprocess_exec(
            *command, cwd=folder, stdin=stdin, stdout=asyncio.subprocess.PIPE, stderr=stderr, start_new_session=True
        )
    except (OSError, ValueError) as error:
        raise InputError(f"subject.command: {command[0]} can't be run: {getattr(error, 'strerror', error)}") from None
    assert process.stdout
    printed = bytearray()
    try:
        async with asyncio.timeout(timeout):
            while chunk := await process.stdout.read(1 << 16):
                printed += chunk
                if len(printed) > MAX_OUTPUT:
                    raise CallError(f"it printed more than the limit of {MAX_OUTPUT // 1_000_000} MB")
            return await process.wait(), bytes(printed)
    except BaseException as error:
        with suppress(ProcessLookupError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
        with suppress(TimeoutError):  # a child that left the group may hold the pipe open
            await asyncio.wait_for(process.communicate(), 2)
        if isinstance(error, TimeoutError):
            raise CallError(f"it did not finish within its timeout of {timeout:g} s") from None
        raise


def _output(text: str, reported: str = "") -> Output:
    return Output(lines=tuple(_redact(text).split("\n")), reported=reported)


def _redact(text: str) -> str:
    """A program runs with the user's keys in its environment, and what it prints goes to judges, files and logs."""
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.search(name) and len(value.strip()) >= 12:
            text = text.replace(value.strip(), "[redacted]")
    return text
