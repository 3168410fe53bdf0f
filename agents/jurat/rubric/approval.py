"""Whether a rubric that began as a draft may score."""

from jurat.common.base import digest
from jurat.rubric.model import RubricFile


def began_as_draft(rubric: RubricFile) -> bool:
    return rubric.human_reviewed is not None or rubric.approval is not None or bool(rubric.lacks)


def approval_hash(rubric: RubricFile, by: str, date: str) -> str:
    # What the file states, defaults too: a stated default overrides an inherited value.
    stated = rubric.model_dump(mode="json", exclude_unset=True, exclude={"human_reviewed", "approval"})
    return digest([stated, by, date])


def why_unapproved(rubric: RubricFile) -> str | None:
    """Of one file, before anything is inherited."""
    if not began_as_draft(rubric):
        return None
    approval = rubric.approval
    if approval is None or not rubric.human_reviewed:
        return "it is a draft that no person has approved"
    if approval.hash != approval_hash(rubric, approval.by, approval.date):
        return f"it was edited after {approval.by} approved it, which voids the approval"
    return None
