"""What the benchmarks share: building and running programs, and printing tables."""

import json
import os
import subprocess
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import tomli_w

ROOT = Path(__file__).resolve().parent.parent
SCRATCH = ROOT / "target" / "benchmarks"


@dataclass
class Run:
    summary: dict[str, Any]
    peak_megabytes: float
    wall_seconds: float

    def seconds(self, *phases: str) -> float:
        return float(sum(self.summary["seconds"][phase] for phase in phases))


@cache
def program() -> Path:
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    SCRATCH.mkdir(exist_ok=True)
    return ROOT / "target" / "release" / "flexure"


@cache
def example(package: str, name: str) -> Path:
    """One of a crate's example programs. The command is built with it, so that they share their libraries."""
    packages = ["--package", "flexure-cli", "--package", f"flexure-{package}"]
    subprocess.run(
        ["cargo", "build", "--release", "--quiet", *packages, "--example", name], cwd=ROOT, check=True
    )
    return ROOT / "target" / "release" / "examples" / name


def measured(*command: object) -> Run:
    """Runs a program that prints JSON. GNU time sees its peak memory apart from this process's."""
    begun = time.perf_counter()
    done = subprocess.run(["time", "--format=%M", *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Run(
        json.loads(done.stdout), int(done.stderr.split()[-1]) * 1024 / 1e6, time.perf_counter() - begun
    )


def flexure(*arguments: object) -> Run:
    return measured(program(), *arguments, "--json")


def timed(work: Callable[[], object], repeats: int = 3) -> float:
    """The median, in seconds."""
    return median(timeit.repeat(work, number=1, repeat=repeats))


def scratch(name: str) -> Path:
    program()
    return SCRATCH / name


def written(scene: dict[str, Any]) -> Path:
    scratch("scene.toml").write_text(tomli_w.dumps(scene))
    return scratch("scene.toml")


def run_scene(scene: dict[str, Any], *options: object) -> Run:
    return flexure("run", written(scene), *options)


def arrays_of(scene: dict[str, Any]) -> dict[str, np.ndarray]:
    run_scene(scene, "-o", scratch("result.npz"))
    return dict(np.load(scratch("result.npz")))


@cache
def compiled(name: str) -> Path:
    flags = "-O3 -march=native -DNDEBUG -I/usr/include/eigen3 -I/usr/include/suitesparse".split()
    source = ROOT / "benchmarks" / f"{name}.cpp"
    subprocess.run(["g++", *flags, str(source), "-o", str(scratch(name)), "-lcholmod"], check=True)
    return scratch(name)


def baseline(name: str, *arguments: object) -> list[float]:
    """Runs a C++ baseline on one thread, and gives the figures that it prints."""
    one_thread = {**os.environ, "OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.check_output([compiled(name), *map(str, arguments)], env=one_thread)
    return [float(figure) for figure in printed.split()]


def milliseconds(seconds: float) -> str:
    return f"{float(f'{1e3 * seconds:.3g}'):,g} ms"


def against(theirs: float, ours: float) -> str:
    return f"{milliseconds(theirs)} ({theirs / ours:.1f}x)"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
