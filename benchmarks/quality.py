"""Does Jurat catch planted defects better than a plain one-call judge?

    python benchmarks/quality.py [--json]                 replay the saved replies, with no network
    python benchmarks/quality.py --lot 1 --base-url URL   ask the models about one lot, and save their replies

A lot holds one version of every document, so whoever answers it has no two versions to compare.
"""

import argparse
import asyncio
import json
import sys
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from quality_cases import DATA, LOTS, Version, versions
from quality_figures import figures, tables
from quality_judges import Judged, judge

from jurat import InputError
from jurat.common.errors import CallError

# The only settings that differ from the defaults: a whole lot may wait at once, and for half an hour.
SETTINGS = "[endpoints.compat]\ntimeout = 1830\nconcurrency = 64\n"


def run(chosen: Sequence[Version], replies: Path, base_url: str | None = None) -> list[Judged]:
    """Raises `InputError` if any version lacks an answer, once the others are done and saved."""
    problems, folder = list[str](), replies.resolve()

    async def one(version: Version) -> Judged | None:
        try:
            return await judge(version, folder, base_url)
        except (CallError, InputError) as error:
            problems.append(f"lot {version.lot}, {version.name}: {error}")
            return None

    async def everything() -> list[Judged]:
        return [judged for judged in await asyncio.gather(*map(one, chosen)) if judged]

    if base_url:
        folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as empty, chdir(empty):  # away from any other jurat.toml
        Path("jurat.toml").write_text(SETTINGS, encoding="utf-8")
        results = asyncio.run(everything())
    if problems:
        raise InputError("\n".join([*sorted(problems), "Record these with --lot N --base-url URL."]))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lot", type=int, choices=range(1, LOTS + 1), help="only this lot")
    parser.add_argument("--part", choices=("development", "held-out"), help="only these documents")
    parser.add_argument("--base-url", help="a Chat Completions server to record from")
    parser.add_argument("--replies", type=Path, default=DATA / "replies", help="the folder of saved replies")
    parser.add_argument("--json", action="store_true", help="print the figures, and each version's results, as JSON")
    args = parser.parse_args()
    if args.base_url and not args.lot:
        parser.error("--base-url needs --lot")
    try:
        chosen = [v for v in versions() if args.lot in (None, v.lot) and args.part in (None, v.part)]
        judged = run(chosen, args.replies, args.base_url)
    except InputError as error:
        sys.exit(str(error))
    if args.base_url:
        print(f"Saved the replies for {len(judged)} versions in {args.replies}")
    else:
        print(json.dumps(figures(judged), indent=2) if args.json else tables(figures(judged)))


if __name__ == "__main__":
    main()
