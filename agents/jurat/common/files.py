"""Reading and writing users' files, with stated limits and errors that name the file."""

import hashlib
import re
import secrets
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

import chardet
import jiter
import yaml
from pydantic import BaseModel, ValidationError

from jurat.common.errors import InputError
from jurat.common.text import one_line

STATE_FOLDER = ".jurat"
MAX_BYTES = 100_000_000
MAX_YAML_DEPTH = 100
MAX_YAML_NODES = 2_000_000
_CHARACTERS_A_NODE = 50
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "cp949", "gb18030", "big5hkscs"),
)

M = TypeVar("M", bound=BaseModel)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError:
        raise InputError(f"{str(path)[:100]!r} is not a path") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 1_000_000} MB")
    return data


def decode(data: bytes, name: object) -> str:
    """Text in Unicode or a Windows code page, with its line ends as `\\n`."""
    encoding = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS)["encoding"]
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}: line {line} can't be read as text. Save the file as UTF-8.") from None
    return one_line_end(text)


def one_line_end(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def make_folder(folder: Path) -> None:
    """Make it and its parents. Whatever writes within Jurat's own folder also keeps that out of git."""
    folder.mkdir(parents=True, exist_ok=True)
    if state := next((above for above in (folder, *folder.parents) if above.name == STATE_FOLDER), None):
        with suppress(OSError), (state / ".gitignore").open("x", encoding="utf-8") as file:
            file.write("*\n")


def write_whole(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Replace the file in one step, so that a crash or a full disk never leaves half of it."""
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        make_folder(path.parent)
        if isinstance(data, bytes):
            draft.write_bytes(data)
        else:
            with draft.open("wb") as file:
                file.writelines(data)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_new(path: Path, text: str, *, force: bool) -> None:
    if path.exists():
        if not force:
            raise InputError(f"{path} already exists. To replace it, add --force.")
        write_whole(path.with_name(f"{path.name}.bak"), read_bytes(path))
    write_whole(path, text.encode())


def blob_hash(data: bytes) -> str:
    """What `git hash-object` prints for these bytes."""
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


class _Loader(yaml.CSafeLoader):
    """YAML without its traps: `no`, `010` and dates stay text, and a repeated key is an error."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 (PyYAML's own way to start afresh)
    yaml_constructors = {  # noqa: RUF012 (only what JSON has, so no `!!set` or `!!binary`)
        tag: construct
        for tag, construct in yaml.CSafeLoader.yaml_constructors.items()
        if not tag or tag.rpartition(":")[2] in ("null", "bool", "int", "float", "str", "seq", "map")
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"the key {key.value!r} is repeated", problem_mark=key.start_mark
                    )
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


class _TextLoader(_Loader):
    """Every value as it was typed, so that `1.10` is not 1.1."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012


class _Dumper(yaml.CSafeDumper):
    """Quotes whatever either this loader or a YAML 1.1 one would take for something other than text."""

    def ignore_aliases(self, data: object) -> bool:
        return True


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}.items():
    for _class in (_Loader, _Dumper, _TextLoader) if _tag in ("null", "merge") else (_Loader, _Dumper):
        _class.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def _check_size(events: Iterable[yaml.Event]) -> None:
    """Bound depth and alias expansion before anything is built."""
    total = 0
    sizes: dict[str | None, int] = {}
    depths: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    deepest = [0]  # the level reached in each open collection, with its aliases expanded
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            deepest.append(len(opened))
            sizes[event.anchor] = MAX_YAML_NODES  # an alias inside its own anchor never ends
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            reached = deepest.pop()
            sizes[anchor], depths[anchor] = total - start, reached - len(opened)
            deepest[-1] = max(deepest[-1], reached)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // _CHARACTERS_A_NODE
        elif isinstance(event, yaml.AliasEvent):
            deepest[-1] = max(deepest[-1], len(opened) + depths.get(event.anchor, 0))
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent | yaml.ScalarEvent) else 1
        if deepest[-1] > MAX_YAML_DEPTH or total > MAX_YAML_NODES:
            raise yaml.YAMLError(f"past the limit of {MAX_YAML_DEPTH} levels or {MAX_YAML_NODES:,} values")


def pasting_hint(text: str, line: int) -> str:
    """What a parser may have tripped over at this line, or just above it, and can't be told from its message."""
    for number, shown in list(enumerate(text.split("\n", line)[:line], 1))[:-3:-1]:
        if shown.startswith("```"):
            return ". Remove the ``` lines around it"
        if "\t" in shown or "\xa0" in shown:
            return f". Line {number} holds a tab or a no-break space: use plain spaces"
    return ""


def parse_yaml(text: str, name: object, *, as_text: bool = False) -> Any:
    try:
        _check_size(yaml.parse(text, _Loader))
        return yaml.load(text, _TextLoader if as_text else _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        hint = pasting_hint(text, error.problem_mark.line + 1) if error.problem_mark else ""
        if "mapping values are not allowed" in str(error.problem):
            hint = hint or ". Put text that holds a colon and a space in quotation marks"
        raise InputError(f"{name}: not valid YAML: {line}{error.problem}{hint}") from None
    except LookupError:
        raise InputError(f"{name}: not valid YAML: a value is not of the type that its !! tag names") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{name}: not valid YAML: {error}") from None


def restore_text(data: Any, text: str, places: Sequence[Sequence[str | int]]) -> bool:
    """Put back what was typed at these places, where YAML saw more than text in it. Whether any was put back."""
    root, restored = yaml.compose(text, _Loader) if places else None, False
    for place in filter(None, places):
        with suppress(LookupError, TypeError):
            if typed := _as_typed(reduce(_child, place, root), text):
                reduce(getitem, place[:-1], data)[place[-1]] = typed
                restored = True
    return restored


def _child(node: Any, key: str | int) -> Any:
    return {name.value: value for name, value in node.value}[key] if node.id == "mapping" else node.value[key]


def _as_typed(node: Any, text: str) -> str:
    """`Split it: drop the names` is a mapping to YAML, `[TBD]` a list and `1.10` a number. A real block is no text."""
    is_sentence = node.id == "mapping" and len(node.value) == 1 and not _is_block(node.value[0][1])
    if node.tag.endswith(":null") or (_is_block(node) and not is_sentence):
        return ""
    last = node.value[0][1] if _is_block(node) else node
    return one_line(text[node.start_mark.index : last.end_mark.index])


def _is_block(node: Any) -> bool:
    return node.id != "scalar" and not node.flow_style


def parse_data(text: str, path: Path, *, as_text: bool = False) -> Any:
    """JSON or YAML, by the file's name. `as_text` keeps YAML's numbers and booleans as they were typed."""
    if path.suffix.lower() != ".json":
        return parse_yaml(text, path, as_text=as_text)
    try:
        return jiter.from_json(text.encode(), allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None


def read_data(path: Path) -> Any:
    return parse_data(read_text(path), path)


def dump_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, width=120, sort_keys=False)


def field_path(parts: Iterable[str | int]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts).lstrip(".")


def problems(error: ValidationError) -> list[str]:
    """Each fault as `field: what is wrong`."""
    return [": ".join(filter(None, [field_path(item["loc"]), _plainly(item["msg"])])) for item in error.errors()]


def _plainly(message: str) -> str:
    return message.removeprefix("Value error, ").replace("Extra inputs are not permitted", "no such key belongs here")


def build(model: type[M], data: object, name: object, text: str | None = None) -> M:
    """`text` is the YAML that the data was parsed from. Given that, a field that wants text gets it as it was typed."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        if text and restore_text(data, text, [item["loc"] for item in error.errors() if item["type"] == "string_type"]):
            return build(model, data, name)
        raise InputError("\n".join(f"{name}: {problem}" for problem in problems(error)[:10])) from None
