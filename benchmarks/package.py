"""What Python adds to a step and to a run, and what a second core gives a sweep."""

import os
import subprocess
import sys
import time
from typing import Any

import flexure
from harness import milliseconds, run_scene, table, timed, written

# A sweep in a process of its own, so that it can be kept to some cores.
SWEEP = """
import sys, time, flexure
begun = time.perf_counter()
rows = flexure.sweep(sys.argv[1], {"sheet.miura.acute": range(50, 50 + int(sys.argv[2]))})
assert not any(row["error"] for row in rows)
print(time.perf_counter() - begun)
"""


def step(steps: int) -> list[str]:
    """The paper's sheet, whose step is the shortest there is."""
    scene = flexure.Scene("paper").replace({"dynamic.steps": steps}).to_dict()

    def loop() -> float:
        simulation, begun = flexure.Simulation(scene), time.perf_counter()
        for _ in range(steps):
            simulation.step()
        return time.perf_counter() - begun

    rust, python = (
        min(own) / steps
        for own in zip(*((run_scene(scene).seconds("solve"), loop()) for _ in range(7)), strict=True)
    )
    return [
        "A step, 67 vertices",
        f"{1e6 * rust:.1f} µs",
        f"{1e6 * python:.1f} µs ({1e6 * (python - rust):+.1f})",
    ]


def whole(name: str, scene: dict[str, Any]) -> list[str]:
    path = written(scene)
    pairs = [
        (run_scene(scene).wall_seconds, timed(lambda: flexure.run(path, frames=False), 1)) for _ in range(7)
    ]
    command, python = map(min, zip(*pairs, strict=True))
    return [name, milliseconds(command), f"{milliseconds(python)} ({python / command - 1:+.0%})"]


def sweep(scene: dict[str, Any], cases: int) -> list[str]:
    def on(cores: int) -> float:
        listed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
        command = [
            "taskset",
            "--cpu-list",
            listed,
            sys.executable,
            "-c",
            SWEEP,
            str(written(scene)),
            str(cases),
        ]
        return min(float(subprocess.check_output(command)) for _ in range(3))

    one, two = on(1), on(2)
    return [f"{cases} folds", milliseconds(one), f"{milliseconds(two)} ({one / two:.2f}x)"]


def folding(side: int) -> dict[str, Any]:
    sheet = {"miura": {"rows": side, "columns": side}, "panels": "hinges"}
    return {"sheet": sheet, "fold": {"amount": 0.6, "strain": 0.005}}


def main(quick: bool) -> None:
    runs = {"A fold": folding(8 if quick else 40), "A motion": flexure.Scene("drape").to_dict()}
    rows = [step(100 if quick else 5000), *(whole(*run) for run in runs.items())]
    table("Through Python", ["Work", "The command", "Python"], rows)
    table("A sweep", ["Cases", "One core", "Two cores"], [sweep(folding(16), 4 if quick else 32)])
