"""A fixture's recording: the hashes of what was reviewed, and each model's answer under the hash of its request."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Literal, get_args

from pydantic import Field, JsonValue

from jurat.artifact.model import Artifact, Image
from jurat.base import Model, digest
from jurat.config import ModelSettings, PanelSettings
from jurat.errors import CallError, InputError, check_version
from jurat.files import build, read_data, write_whole
from jurat.providers.answers import answer_in
from jurat.providers.base import Reply, Request
from jurat.providers.caller import TooComplex, TooLong
from jurat.providers.ledger import Role
from jurat.providers.memory import Asking
from jurat.providers.store import Store

_NUMBERS = re.compile(r"\[\n[\s\d.,\[\]eE+-]*\]")


class Exchange(Model):
    role: Role
    model: str
    seat: int = 0
    request: str
    reported: str = ""
    answer: dict[str, JsonValue] | None
    """None where the server declined the request as too large, and smaller ones took its place."""


class Output(Model):
    """What a subject produced."""

    lines: tuple[str, ...]
    reported: str = ""

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


class Take(Model):
    """One review."""

    output: Output | None = None
    rubric: str
    artifact: tuple[str, ...]
    context: tuple[str, ...] = ()
    calls: tuple[Exchange, ...] = ()
    screening: dict[str, JsonValue] = Field(default_factory=dict)
    """The embedded models' figures, by the hash of each question."""


class Recording(Model):
    format_version: Literal[1]
    panel: PanelSettings
    models: dict[str, ModelSettings]
    """The settings that shaped the requests, so that a replay needs no `jurat.toml`."""
    subject: dict[str, str] = Field(default_factory=dict)
    """The hash of each thing that a recorded output came from."""
    runs: tuple[Take, ...] = Field(min_length=1)


def load_recording(path: Path) -> Recording | None:
    if not path.exists():
        return None
    data = read_data(path)
    check_version(data, path)
    return build(Recording, data, path)


def check_writable(path: Path) -> None:
    """Find out before the calls are paid for: a fixture's are kept nowhere else."""
    try:
        TemporaryFile(dir=next(folder for folder in path.absolute().parents if folder.exists())).close()
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}") from None


def save_recording(recording: Recording, path: Path) -> None:
    text = json.dumps(recording.model_dump(mode="json", exclude_defaults=True), indent=2, ensure_ascii=False)
    text = _NUMBERS.sub(lambda numbers: "".join(numbers[0].split()).replace(",", ", "), text)
    write_whole(path, f"{text}\n".encode())


def short_hash(data: object) -> str:
    return digest(data)[:24]


def file_hashes(artifact: Artifact | None) -> tuple[str, ...]:
    """Of each file as it was read, so that neither its name nor its line ends count."""
    if not artifact:
        return ()
    images: dict[str, list[str]] = {source.name: [] for source in artifact.sources}
    for passage in artifact.passages:
        images[passage.source.name] += map(_part, passage.images)
    return tuple(short_hash([s.text.strip(), s.tier, s.subject, images[s.name]]) for s in artifact.sources)


def request_hash(request: Request) -> str:
    return short_hash([request.system, [*map(_part, request.prefix)], request.task, request.schema])


def _part(part: str | Image) -> str:
    return part if isinstance(part, str) else part.sha256


def model_name(reported: str) -> str:
    """A local server may name its model by the path of its file."""
    return re.sub(r"^(?:[/~]|[A-Za-z]:[/\\]|\w+://)(?:.*[/\\])?", "", reported)


class _Declined(TooLong, TooComplex):
    """Whichever of the two it was, the pass that divided the request then divides it again."""


class Tape:
    """The `Memory` of one review. Given a take, it answers from it and forbids every call; without one, it listens."""

    def __init__(self, take: Take | None) -> None:
        self.replaying = take is not None
        self.unrecorded: set[str] = set()
        """Whose requests the take had no answer to."""
        self.screening = dict(take.screening) if take else {}
        self._calls = {(c.role, c.model, c.seat, c.request): c for c in (take.calls if take else ())}

    def recall(self, asking: Asking) -> Reply | None:
        key = _key(asking)
        if not self.replaying:
            self._calls.setdefault(key, Exchange(role=key[0], model=key[1], seat=key[2], request=key[3], answer=None))
            return None
        if key not in self._calls:
            raise self.missing(asking.role)
        call = self._calls[key]
        if call.answer is None:
            declined = _Declined("the server declined the request as too large")
            declined.tokens = asking.request.tokens
            raise declined
        return Reply(json.dumps(call.answer), "complete", call.reported, None)

    def keep(self, asking: Asking, reply: Reply) -> None:
        answered = {"answer": answer_in(reply), "reported": model_name(reply.model)}
        self._calls[_key(asking)] = self._calls[_key(asking)].model_copy(update=answered)

    def missing(self, whose: str) -> CallError:
        self.unrecorded.add(whose)
        return CallError("the request is not in the recording")

    def calls(self) -> Iterator[Exchange]:
        """In an order that neither timing nor a changed prompt alters, so that a new recording diffs well."""

        def order(call: Exchange) -> tuple[object, ...]:
            about = [list(part) for part in (call.answer or {}).values() if isinstance(part, dict)]
            return get_args(Role).index(call.role), call.model, call.seat, about, call.request

        yield from sorted(self._calls.values(), key=order)


class ScreeningTape(Tape, Store):
    """The embedded models keep their figures only in a `Store`, so for them the tape stands in for one."""

    def get(self, request: object) -> Any:
        if self.replaying and short_hash(request) not in self.screening:
            raise self.missing("embedded models")
        return self.screening.setdefault(short_hash(request), None)  # that there was no answer is recorded too

    def put(self, request: object, result: Any) -> None:
        self.screening[short_hash(request)] = result


def _key(asking: Asking) -> tuple[Role, str, int, str]:
    return asking.role, asking.target.name, asking.seat, request_hash(asking.request)
