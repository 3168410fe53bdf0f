"""Checks of a file's text: its headings, patterns, and the functions that users add."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from jurat.artifact.checks.base import Fault, Matcher, fault_at
from jurat.artifact.model import Passage
from jurat.artifact.readers.formats import markup_of
from jurat.artifact.readers.formatting import without_struck
from jurat.artifact.rows import ArtifactFile, Sections, heading_key
from jurat.common.base import several
from jurat.common.errors import InputError
from jurat.common.plugins import installed
from jurat.rubric.checks import Patterns

MAX_MATCHES = 1000

_ADDED: dict[str, Callable[[str], Iterable[str]]] = {}


def check_headings(headings: Iterable[str], files: list[ArtifactFile]) -> Iterator[Fault]:
    present = set()
    for file in files:
        has_keys = markup_of(file.source.name) in ("yaml", "json")
        paths = {p.heading for p in file.passages if (p.is_heading or has_keys) and p.kind != "hidden"}
        present |= {heading_key(without_struck(heading)) for path in paths for heading in path.split(" > ")}
    if absent := [heading for heading in headings if heading_key(heading) not in present]:
        yield Fault(f"no heading {', '.join(map(repr, absent))}")


def check_patterns(rule: Patterns, files: list[ArtifactFile], matcher: Matcher) -> Iterator[Fault]:
    """Hidden or struck text can't supply what is required, and can't hide what is forbidden."""
    for heading in rule.under or (None,):
        if heading and (absent := list(check_headings([heading], files))):
            yield from absent
            continue
        parts = [(file, *span) for file in files for span in _spans(file, heading)]
        for pattern in rule.required:
            if not any(matcher.search(pattern, file.standing[start:end]) for file, start, end in parts):
                yield Fault(f"nothing {f'under {heading!r} ' if heading else ''}matches `{pattern}`")
        for pattern in rule.forbidden:
            for file, start, end in parts:
                text, at = file.source.text[start:end], 0
                for _ in range(MAX_MATCHES):
                    if at > len(text) or not (found := matcher.search(pattern, text, at)):
                        break
                    # The match is not quoted: what is forbidden may be a secret.
                    place = start + found.start()
                    yield fault_at(file, place, f"matches the forbidden `{pattern}`", end=place)
                    at = text.find("\n", found.start()) + 1 or len(text) + 1


def _spans(file: ArtifactFile, heading: str | None) -> Iterator[tuple[int, int]]:
    """The text under a heading, without the heading itself."""
    if heading is None:
        yield from _written(file)
        return
    sections = Sections([heading])
    for found, group in groupby(file.passages, sections.of):
        if found is not None:
            run = list(group)
            if body := run[1:] if run[0].is_heading else run:
                yield body[0].start, body[-1].end


def _written(file: ArtifactFile) -> Iterator[tuple[int, int]]:
    """All of a document. Of a conversation, what the assistant said, and of a change, what it adds."""
    text = file.source.text
    if not file.source.in_change and not any(passage.turn for passage in file.passages):
        yield 0, len(text)
        return

    def counts(passage: Passage) -> bool:
        is_removed = file.source.in_change and text[text.rfind("\n", 0, passage.start) + 1] == "-"
        return passage.kind != "background" and not is_removed

    for is_written, group in groupby(file.passages, counts):
        run = list(group)
        if is_written:
            yield run[0].start, run[-1].end


def add_check(name: str, function: Callable[[str], Iterable[str]]) -> None:
    """Let rubrics list `name` under `custom`. The function takes a file's text and gives a sentence for each fault."""
    if not isinstance(name, str) or not callable(function):
        raise InputError("add_check takes a name and a function")
    _ADDED[name] = function


def check_custom(name: str, file: ArtifactFile) -> Iterator[Fault]:
    """A rubric names it, and never holds or imports code."""
    function = _ADDED.get(name) or installed("jurat.checks", name)
    if not function:
        raise InputError(f"no check is called {name!r}. Install its package, or call jurat.add_check")
    # With and without hidden and struck text, so that it can only count against the file.
    for text in dict.fromkeys([file.source.text, file.standing]):
        try:
            faults = several(function(text))
        except Exception as error:  # the user's code may raise anything
            raise InputError(f"the check {name!r} failed on {file.source.name}: {error!r}") from error
        if not all(isinstance(fault, str) for fault in faults):
            raise InputError(f"the check {name!r} must give a sentence for each fault, and none if all is well")
        yield from (Fault(f"{file.source.name}: {fault}") for fault in faults)
