"""Measures `jurat batch` at size, killed and throttled, against simulated models on loopback. See README.md here."""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web
from cost_meter import Meter, serving
from cost_replies import SIXTY_TOKENS
from cost_workload import W2
from standin_requests import Asked, Json
from standin_script import WORD, reply

RETRY_AFTER = 1
CALLS_PER_ARTIFACT = 3


@dataclass
class Watching(Meter):
    throttled_share: float = 0
    answered: Counter[int] = field(default_factory=Counter)
    throttled: int = 0
    early: int = 0
    _not_before: dict[int, float] = field(default_factory=dict)
    _chance: random.Random = field(default_factory=lambda: random.Random(0))

    async def chat(self, request: web.Request) -> web.Response:
        try:
            key = hash(await request.read())
        except ConnectionResetError:  # the batch was killed as it sent this
            return web.Response(status=400)
        self.early += time.monotonic() < self._not_before.pop(key, 0)
        if self._chance.random() < self.throttled_share:
            self.throttled += 1
            self._not_before[key] = time.monotonic() + RETRY_AFTER
            return web.json_response({"error": "slow down"}, status=429, headers={"Retry-After": str(RETRY_AFTER)})
        self.answered[key] += 1
        return await super().chat(request)


class JudgingRows(Watching):
    async def answer(
        self, body: Json, prompt: str, schema: Json | None, marks: list[int] | None
    ) -> tuple[str, Counter[str]]:
        return json.dumps(reply(Asked(body["model"], prompt, body))), Counter(uncached=len(prompt) // 4, output=100)


def write_rows(folder: Path, size: int) -> list[str]:
    """RAG rows of about 3 kB that all differ, a tenth of them faulty. Returns the arguments that gate them."""
    chance, words = random.Random(0), SIXTY_TOKENS.replace(",", "").replace(".", "").split()

    def prose(length: int) -> str:
        return " ".join(chance.choices(words, k=length)).capitalize() + "."

    with (folder / "rows.jsonl").open("w") as file:
        for number in range(size):
            answer = f"{prose(40)} {prose(40)}" + f" {WORD}" * (number % 10 == 0)
            row = {"id": f"row-{number}", "question": prose(12), "contexts": [prose(160) for _ in range(3)]}
            print(json.dumps(row | {"answer": answer, "topic": chance.choice(words)}), file=file)
    return ["rows.jsonl", "--rubric", "faithfulness", "--min-pass-rate", "0.9", "--by", "topic"]


async def measure(size: int, kills: int = 0, throttled_share: float = 0, *, rows: bool = False) -> Json:
    meter = (JudgingRows if rows else Watching)(W2.criteria, pace=0, throttled_share=throttled_share)
    with TemporaryDirectory() as name:
        folder = Path(name) if rows else replace(W2, documents=size).write(Path(name))
        inputs = write_rows(folder, size) if rows else ["documents", "--rubric", "rubric.json"]
        async with serving(meter):
            command = [sys.executable, "-m", "jurat", "batch", *inputs, "--json"]
            command += ["--author", "human", "--judge", "compat/model-a", "--base-url", f"{meter.url}/v1"]
            started, usages = time.monotonic(), []
            for run in range(1, kills + 2):
                with (
                    (folder / "out.json").open("wb") as out,
                    subprocess.Popen(command, cwd=folder, stdout=out, stderr=subprocess.DEVNULL) as process,
                ):
                    ended = asyncio.ensure_future(asyncio.to_thread(os.wait4, process.pid, 0))
                    while not (await asyncio.wait([ended], timeout=0.05))[0]:
                        if run <= kills and len(meter.answered) > CALLS_PER_ARTIFACT * size * run / (kills + 1):
                            os.kill(process.pid, 9)
                    usages.append(ended.result()[2])
        return {
            "outcomes": json.loads((folder / "out.json").read_bytes())["outcomes"],
            "seconds": round(time.monotonic() - started, 1),
            "cpu_seconds": round(sum(usage.ru_utime + usage.ru_stime for usage in usages), 1),
            "peak_mb": max(usage.ru_maxrss for usage in usages) // 1024,
            "calls": len(meter.answered),
            "repeated": meter.answered.total() - len(meter.answered),
            "throttled": meter.throttled,
            "early_retries": meter.early,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, help="how many artifacts")
    parser.add_argument("--rows", action="store_true", help="rows of a data set, in place of documents")
    parser.add_argument("--kills", type=int, default=0, help="how many times to send SIGKILL on the way")
    parser.add_argument("--throttle", type=float, default=0, help="the share of calls that get a 429")
    args = parser.parse_args()
    print(json.dumps(asyncio.run(measure(args.size, args.kills, args.throttle, rows=args.rows))))


if __name__ == "__main__":
    main()
