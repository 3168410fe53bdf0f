"""The CPU time that it takes to load 10,000 of people's verdicts, and to choose among them for one row.

python benchmarks/precedents.py SHEET, where the sheet's rows lie beside it. They are copied with small changes.
"""

import json
import sys
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import process_time

from jurat.common.config import Config
from jurat.engine.precedents.ranking import PrecedentIndex
from jurat.record.labelled.loading import load_labelled
from jurat.record.labelled.model import Work
from jurat.rubric.load import load_rubric

VERDICTS, ROWS = 10_000, 1_000


def main(sheet: Path) -> None:
    given = load_labelled([sheet]).entries
    with TemporaryDirectory() as folder:
        file = Path(folder, "labelled.jsonl")
        rows = (
            {"output": f"{e.work.text} {n}", "input": f"{e.work.input} {n}", "contexts": e.work.sources}
            | {"verdict": e.verdicts[0], "comment": e.comment, "marks": e.marks}
            for n, e in enumerate(islice(cycle(given), VERDICTS))
        )
        file.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
        start = process_time()
        index = PrecedentIndex(load_labelled([file]).entries, load_rubric("faithfulness"), Config().precedent_tokens)
    index.choose(given[0].work)
    print(f"Loading and indexing {VERDICTS:,}: {process_time() - start:.1f} s")
    works = [Work(entry.work.text, entry.work.input, entry.work.sources) for entry in islice(cycle(given), ROWS)]
    start = process_time()
    shown = [len(index.choose(work).shown) for work in works]
    print(f"Choosing {fmean(shown):.0f} for a new input: {(process_time() - start) * 1000 / ROWS:.1f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
