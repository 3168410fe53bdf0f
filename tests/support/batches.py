"""Documents for a batch, and judges who tell the good from the poor."""

from pathlib import Path

from tests.support.replies import sound


def write_documents(number):
    Path("docs").mkdir(exist_ok=True)
    for index in range(number):
        Path(f"docs/{index:02}.md").write_text(f"Document {index} is {'poor' if index % 3 == 0 else 'good'}.\n")


def by_quality(asked):
    return sound(asked, 0 if asked.find("poor") else 4)


def verdicts(batch):
    return {line.name: (line.status, line.overall, line.scores) for line in batch.items}
