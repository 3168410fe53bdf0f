"""A review in which no model learns a file's name: `weak-example.md` would tell a judge what is expected."""

from dataclasses import replace
from pathlib import PurePosixPath

from jurat.artifact.formats import is_image
from jurat.artifact.model import Artifact
from jurat.conducting import conduct
from jurat.intake import Intake
from jurat.progress import Progress
from jurat.providers.memory import Memory
from jurat.providers.session import Session
from jurat.record.build import build_record
from jurat.record.model import Record
from jurat.verdict.findings import Findings, Unread
from jurat.verdict.outcome import blocking_checks

_IMAGE = "[image]"


async def conduct_blind(intake: Intake, session: Session, memory: Memory, progress: Progress) -> Record:
    """Mechanical checks follow links and match file names, so they see the real ones. So does the record."""
    case, checks = intake.case, intake.case.checks
    if blocking_checks(case.rubric, Findings(checks=checks)):
        return await conduct(intake, session, memory)  # which ends at the checks
    artifact, names = _renamed(case.artifact, "file")
    context, context_names = _renamed(case.context, "context") if case.context else (None, {})
    blind = replace(case, rubric=case.rubric.model_copy(update={"checks": ()}), artifact=artifact, context=context)
    # Each repeat has a memory of its own, so none needs a number.
    record = await conduct(replace(intake, case=blind), session, memory, progress=progress)

    def named(unread: Unread) -> Unread:
        return unread.model_copy(update={"file": (names | context_names).get(unread.file, unread.file)})

    unread = tuple(map(named, record.findings.unread))
    return build_record(
        id=record.id,
        subject=record.artifact,
        rubric=case.rubric,
        artifact=case.artifact,
        findings=record.findings.model_copy(update={"checks": checks, "unread": unread}),
        calls=record.calls,
        stamp=record.stamp,
    )


def _renamed(artifact: Artifact, word: str) -> tuple[Artifact, dict[str, str]]:
    """The artifact with its files numbered, and the real name of each."""
    sources = {
        source.name: replace(
            source,
            name=f"{word}-{number}{PurePosixPath(source.name).suffix.lower()}",
            text=_IMAGE if is_image(source.name) else source.text,  # an image file's only text is its name
        )
        for number, source in enumerate(artifact.sources, 1)
    }
    passages = tuple(replace(passage, source=sources[passage.source.name]) for passage in artifact.passages)
    names = {source.name: name for name, source in sources.items()}
    return replace(artifact, sources=tuple(sources.values()), passages=passages), names
