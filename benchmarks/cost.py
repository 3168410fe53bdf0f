"""Measures what reviews cost and how long they take, against simulated models on loopback. See benchmarks/README.md."""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from cost_meter import Meter, serving
from cost_workload import LARGE, ROWS, SINGLE, W1, W2, Workload, edit
from standin_requests import Json

PEERS = ("pydantic-evals", "inspect-ai", "autorubric")
PEER_MODELS = ["gpt-4.1", "gpt-4.1-mini", "gpt-4o"]
MODELS = {
    "compat": ["compat/model-a", "compat/model-b", "compat/model-c"],
    "anthropic": ["anthropic/claude-opus-5-6", "anthropic/claude-sonnet-5-6"],
    "openai": ["openai/gpt-6.1-sol", "openai/gpt-6.2-sol"],
}
OFFLINE = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_MODE": "PRODUCTION",
    "PYTHON_DOTENV_DISABLED": "1",
}
INHERITED = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH")
DRIVERS = str(Path(__file__).resolve().with_name("cost_drivers.py"))


def timed(command: list[str], folder: Path, url: str = "") -> Json:
    """Run a command that knows no address but the meter's, and no real key."""
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    vendors = {"OPENAI_BASE_URL": f"{url}/v1", "ANTHROPIC_BASE_URL": url} if url else {}
    keys = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), "simulated")
    environment = inherited | OFFLINE | vendors | keys | {"HOME": str(folder)}
    with TemporaryFile() as log:
        started = time.monotonic()
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        ) as run:
            _, status, usage = os.wait4(run.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1, 4):  # each is a verdict
            log.seek(0)
            raise RuntimeError(f"{' '.join(command)} failed:\n{log.read().decode(errors='replace')[-2000:]}")
    return {"seconds": round(time.monotonic() - started, 2), "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2)}


@dataclass(frozen=True)
class Bench:
    workload: Workload
    folder: Path
    meter: Meter

    async def run(self, command: list[str]) -> Json:
        times = await asyncio.to_thread(timed, command, self.folder, self.meter.url)
        per_criterion = 1000 * times["cpu_seconds"] / self.workload.documents / self.workload.criteria
        return self.meter.take() | times | {"cpu_ms_per_criterion": round(per_criterion, 2)}

    async def drive(self, python: str, tool: str, mode: str, models: list[str]) -> Json:
        return await self.run([python, DRIVERS, tool, mode, f"{self.meter.url}/v1", *models[: self.workload.judges]])

    async def jurat(self, provider: str = "compat", *words: str) -> Json:
        """By default, `jurat batch` on the documents."""
        words = words or ("batch", "documents", "--rubric", "rubric.json")
        judges = [word for model in MODELS[provider][: self.workload.judges] for word in ("--judge", model)]
        address = ["--base-url", f"{self.meter.url}/v1"] if provider == "compat" else []
        return await self.run([sys.executable, "-m", "jurat", *words, "--author", "human", *judges, *address])


@asynccontextmanager
async def bench(workload: Workload, pace: float = 1) -> AsyncIterator[Bench]:
    with TemporaryDirectory() as folder:
        async with serving(Meter(workload.criteria, pace)) as meter:
            yield Bench(workload, workload.write(Path(folder)), meter)


async def revisions(provider: str) -> Json:
    async with bench(W1) as at:
        first = await at.jurat(provider)
        edit(at.folder)
        bills = {"first": first, "edited": await at.jurat(provider), "unchanged": await at.jurat(provider)}
    return bills if provider == "compat" else {provider: bills}


async def large() -> Json:
    async with bench(LARGE) as at:
        return {"large": await at.jurat()}


async def quick() -> Json:
    async with bench(W1) as at:
        words = ("batch", "documents", "--rubric", "rubric.json", "--quick")
        first = await at.jurat("compat", *words)
        edit(at.folder)
        return {"quick": first, "quick_edited": await at.jurat("compat", *words)}


async def rows() -> Json:
    """Beside two one-call judges that only score, and two that list faults as Jurat does."""
    results, words = {}, ("batch", "rows.jsonl", "--rubric", "faithfulness")
    async with bench(ROWS, pace=0.25) as at:
        results["jurat"] = await at.jurat("compat", *words)
        results["quick"] = await at.jurat("compat", *words, "--quick")
        for mode in ("scores", "faults"):
            results[f"one_call_{mode}"] = await at.drive(sys.executable, "one-call", mode, PEER_MODELS)
    return {"rows": results}


async def single() -> Json:
    async with bench(SINGLE) as at:
        return {"single": await at.jurat("compat", "review", "documents/000.md", "--rubric", "rubric.json")}


async def overhead() -> Json:
    async with bench(W2, pace=0) as at:
        runs = [timed([sys.executable, "-m", "jurat", "--help"], at.folder) for _ in range(3)]
        return {"w2": await at.jurat(), "help": min(runs, key=lambda run: run["seconds"])}


async def peer(tool: str, python: str) -> Json:
    results = {}
    for name, workload, mode in (
        ("default", W1, "default"),
        ("tuned", W1, "tuned"),
        ("large", LARGE, "tuned"),
        ("single", SINGLE, "tuned"),
        ("w2", W2, "tuned"),
    ):
        if workload is W1 or tool != "inspect-ai":  # the rest are for tools that can ask about all criteria at once
            async with bench(workload, pace=0 if workload is W2 else 1) as at:
                results[name] = await at.drive(python, tool, mode, PEER_MODELS)
    return results


BILLS: dict[str, Callable[[], Awaitable[Json]]] = {
    "w1": lambda: revisions("compat"),
    "anthropic": lambda: revisions("anthropic"),
    "openai": lambda: revisions("openai"),
    "large": large,
    "quick": quick,
    "rows": rows,
}
TIMES = {"single": single, "w2": overhead}


async def measure(parts: list[str], peers: dict[str, str]) -> Json:
    """Bills are taken side by side, since they mostly wait. Whatever is timed runs alone."""
    results: Json = {}
    for result in await asyncio.gather(*(run() for name, run in BILLS.items() if name in parts)):
        results |= result
    for name in filter(parts.__contains__, TIMES):
        results |= await TIMES[name]()
    if "peers" in parts:
        results["peers"] = {tool: await peer(tool, python) for tool, python in peers.items()}
    return results


def show(results: Json, path: tuple[str, ...] = ()) -> None:
    if "seconds" in results:
        print(f"{' '.join(path):30}", *(f"{name} {value:,}" for name, value in results.items()), sep="  ")
    else:
        for name, inner in results.items():
            show(inner, (*path, name))


def main() -> None:
    parts = [*BILLS, *TIMES, "peers"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="measure just these parts")
    parser.add_argument(
        "--peer",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "PYTHON"),
        help=f"one of {', '.join(PEERS)}, and the Python of the environment that has it",
    )
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    peers = {tool: sys.executable for tool in PEERS if find_spec(tool.replace("-", "_"))}
    for tool, python in args.peer:
        if tool not in PEERS or not Path(python).is_file():
            parser.error(f"--peer takes one of {', '.join(PEERS)}, then the path of a Python")
        peers[tool] = str(Path(python).absolute())
    results = asyncio.run(measure(args.only, peers))
    if args.json:
        print(json.dumps(results, indent=2))
    else:
        show(results)


if __name__ == "__main__":
    main()
