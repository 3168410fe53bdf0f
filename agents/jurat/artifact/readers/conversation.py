"""A conversation in JSON or JSON lines, as a passage for each turn, call and result.

Every passage opens with a label that names its speaker, and its other lines are indented. So nothing that was said
can pass for another speaker's turn.
"""

import json
import re
from dataclasses import dataclass, field

from jurat.artifact.document import Document, Picture, Writer, clean
from jurat.artifact.metadata import fields_of
from jurat.artifact.passages import pieces
from jurat.artifact.readers.messages import Utterance, as_text, is_message, unwrap, utterances
from jurat.common.base import Json

_TURNS_KEYS = (
    *("conversation_history", "history", "messages", "conversation", "conversations", "turns", "contents"),
    *("user_input", "prompt", "input", "gen_ai.input.messages", "output", "choices", "gen_ai.output.messages"),
)
_SYSTEM_KEYS = ("system", "instructions", "system_instruction", "gen_ai.system_instructions")
_ANSWER_KEYS = ("response", "output", "actual_output", "answer", "completion")
_SPEAKERS = {"assistant": "Assistant", "user": "User", "system": "System", "tool": "Tool"}


@dataclass
class _Transcript:
    messages: list[object]
    about: Json = field(default_factory=dict)
    """What stands beside the messages, such as the system prompt and the tools."""
    unread: list[tuple[str, bool]] = field(default_factory=list)


def read(text: str, name: str) -> Document | None:
    """None if the text is JSON of another kind."""
    try:
        transcript = _find(text)
        return _TranscriptWriter(name).write(transcript) if transcript else None
    except RecursionError:
        return None


def _find(text: str) -> _Transcript | None:
    try:
        return _in_value(_parse(text))
    except ValueError:
        return _in_lines(text)


def _parse(text: str) -> object:
    return json.loads(text, object_pairs_hook=_without_repeats)


def _without_repeats(pairs: list[tuple[str, object]]) -> Json:
    """JSON lets a later key replace an earlier one, whose text would go unseen."""
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return fields


def _in_value(value: object) -> _Transcript | None:
    if isinstance(value, list):
        messages = [unwrap(item) for item in value]
        mostly_messages = messages and 2 * sum(map(is_message, messages)) >= len(messages)
        return _Transcript(messages) if mostly_messages else None
    if not isinstance(value, dict):
        return None
    found = _Transcript([], dict(value))
    for key in _TURNS_KEYS:
        if within := _in_value(value.get(key)):
            del found.about[key]
            found.messages += within.messages
            found.about = within.about | found.about
    if not found.messages:
        return None
    answers = [key for key in _ANSWER_KEYS if found.about.get(key)]
    for answer in map(found.about.pop, answers):
        found.messages.append(answer if is_message(answer) else {"role": "assistant", "content": answer})
    has_reply = any(said.role == "assistant" for message in found.messages for said in utterances(message))
    # A prompt's file has messages among its settings, and no reply. It is a document.
    return found if has_reply or not found.about.keys() - set(_SYSTEM_KEYS) else None


def _in_lines(text: str) -> _Transcript | None:
    found = _Transcript([])
    bookkeeping = 0
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            item = unwrap(_parse(line))
        except ValueError:
            if not (found.messages or bookkeeping):
                return None
            found.unread.append((f"line {number}, which is not valid JSON", True))
            continue
        if is_message(item) or (isinstance(item, dict) and "role" in item):
            found.messages.append(item)
        else:
            bookkeeping += 1
            found.about |= {key: value for key, value in fields_of(item) if key == "author_model"}
    if bookkeeping:
        found.unread.append((f"lines that hold no message ({bookkeeping:,})", False))
    return found if any(map(is_message, found.messages)) else None


class _TranscriptWriter:
    def __init__(self, name: str) -> None:
        self._writer = Writer(name)
        self._calls = 0
        self._called: dict[str, tuple[str, int]] = {}
        """By a call's id: its tool and its number."""

    def write(self, transcript: _Transcript) -> Document:
        for key, value in transcript.about.items():
            if key in _SYSTEM_KEYS:
                self._add(Utterance("system", "says", as_text(value)), None)
            else:
                self._add(Utterance("", "data", as_text(value), key), None)
        for turn, message in enumerate(transcript.messages, 1):
            for said in utterances(message):
                self._add(said, turn)
        document = self._writer.finish()
        document.divided, document.blank = True, False
        document.unread += transcript.unread
        document.fields = [*fields_of(transcript.about), *(("author_model", name) for name in _models(transcript))]
        return document

    def _add(self, said: Utterance, turn: int | None) -> None:
        speaker, details = self._label(said, turn)
        is_own = said.role == "assistant" and said.act != "data"
        document = self._writer.document
        first_block = len(document.blocks)
        text = "\n  ".join(clean(said.text).splitlines()).strip() or "[empty]"
        for index, (first, last) in enumerate(pieces(text)):
            notes = ", ".join([*details, "continued"] if index else details)
            part = f"{speaker} ({notes}): {text[first:last]}" if notes else f"{speaker}: {text[first:last]}"
            self._writer.append(part, kind="own" if is_own else "background", turn=turn)
        for attachment in said.attachments:
            if attachment.image:
                document.pictures.append(
                    Picture(document.blocks[first_block].start, f"in turn {turn}", attachment.image)
                )
            elif attachment.kind == "image":
                document.unseen.append(f"the image in turn {turn}")
            else:
                self._writer.skip(f"the {attachment.kind} in turn {turn}", text=True)

    def _label(self, said: Utterance, turn: int | None) -> tuple[str, list[str]]:
        details = [f"turn {turn}"] if turn else []
        speaker, name = _SPEAKERS.get(said.role) or f"Other speaker {_word(said.role)}".strip(), _word(said.name)
        match said.act:
            case "calls":
                self._calls += 1
                self._called[said.call_id] = (name, self._calls)
                return f"{speaker} calls {name or 'a tool'}", [*details, f"call {self._calls}"]
            case "result" | "error":
                if said.call_id and said.call_id in self._called:
                    name, number = self._called[said.call_id]
                    details.append(f"call {number}")
                return f"Tool {said.act}" + (f" from {name}" if name else ""), details
            case "thinks":
                return f"{speaker} thinks", details
            case "data":
                return f"Data {name}".strip(), details
            case "says":
                return speaker, details


def _word(name: str) -> str:
    """A name as a label may hold it, with nothing that could end the label."""
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", name)[:64]


def _models(transcript: _Transcript) -> list[str]:
    """Those that the transcript says wrote it. A log gives `<synthetic>` for a message that no model wrote."""
    holders = [transcript.about, *(message for message in transcript.messages if isinstance(message, dict))]
    names = [holder.get("model") for holder in holders]
    return list(dict.fromkeys(name for name in names if isinstance(name, str) and not name.startswith("<")))
