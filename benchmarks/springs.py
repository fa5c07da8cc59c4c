"""The mass-spring solver against implicit_baseline.cpp and ShapeOp, on the same springs."""

import os
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from compas_shapeop.shapeop import Solver

from harness import against, arrays_of, baseline, flexure, milliseconds, run_scene, scratch, table

STRETCH, SYMMETRIC, ASYMMETRIC = 80.0, 5.0, 10.0
VERTEX_MASS, GRAVITY, TIME_STEP, DAMPING = 0.01 / 67, 10.0, 1 / 30, 0.03
ITERATIONS, TOLERANCE = 15, 1e-5
PUBLISHED = {"method": "local-global", "iterations": ITERATIONS}


@dataclass
class Network:
    positions: np.ndarray
    ends: np.ndarray
    stiffness: np.ndarray
    pins: list[int]
    file: Path

    @property
    def mass(self) -> float:
        return VERTEX_MASS * len(self.positions)

    def scene(self, steps: int, solver: dict[str, Any]) -> dict[str, Any]:
        bending = {"symmetric": SYMMETRIC, "asymmetric": ASYMMETRIC}
        springs = {"mass": self.mass, "stretch": STRETCH, "bending": bending}
        dynamic = {"integrator": "implicit-euler", "time_step": TIME_STEP, "damping": DAMPING}
        return {
            "gravity": [0.0, 0.0, -GRAVITY],
            "contact": False,
            "sheet": {"file": self.file.name, "springs": springs},
            "support": [{"vertices": self.pins}],
            "dynamic": {**dynamic, "steps": steps},
            "solver": solver,
        }

    def eigen(self, steps: int, method: str, setting: float) -> list[float]:
        """The baseline's seconds to set up, and for each step."""
        with scratch("network.txt").open("w") as file:
            print(len(self.positions), len(self.ends), len(self.pins), file=file)
            print(self.mass, GRAVITY, TIME_STEP, DAMPING, steps, file=file)
            np.savetxt(file, self.positions, "%.17g")
            np.savetxt(file, np.c_[self.ends, self.stiffness], "%.17g")
            print(*self.pins, file=file)
        setup, solve = baseline("implicit_baseline", scratch("network.txt"), os.devnull, method, setting)
        return [setup, solve / steps]

    def shapeop(self, steps: int) -> tuple[float, np.ndarray]:
        """ShapeOp's seconds for each step, and its positions after the first."""
        solver = Solver()
        solver.points = self.positions.copy()
        lengths = np.linalg.norm(np.subtract(*self.positions[self.ends.T]), axis=1)
        # Its edge energy is weight * length * strain^2 / 2, and its pins are stiff springs.
        for (a, b), weight in zip(self.ends.tolist(), self.stiffness * lengths, strict=True):
            solver.add_edge_strain_constraint(a, b, weight, 1.0, 1.0)
        solver.add_closeness_constraints(self.pins, 1e9)
        solver.add_gravity_force(0.0, 0.0, -GRAVITY)
        for pin in self.pins:
            solver.add_vertex_force(pin, 0.0, 0.0, GRAVITY)
        solver.init(True, VERTEX_MASS, float(np.exp(-DAMPING * TIME_STEP)), TIME_STEP)
        solver.solve(ITERATIONS)
        first = solver.points.copy()
        begun = time.perf_counter()
        for _ in range(steps):
            solver.solve(ITERATIONS)
        return (time.perf_counter() - begun) / steps, first


@cache
def network(rows: int) -> Network:
    """The paper's sheet on two pins if `rows` is 5, or else a square sheet held along its first row."""
    shape = ["--columns", "3.5", "--trim-corner"] if rows == 5 else ["--columns", str(rows)]
    file, result = scratch(f"waterbomb-{rows}.fold"), scratch("result.npz")
    flexure("pattern", "waterbomb", "--rows", rows, "--angle", 36, *shape, "-o", file, "-o", result)
    arrays = np.load(result)
    positions, wings = arrays["positions"][0], defaultdict(list)
    for a, b, c in arrays["triangles"].tolist():
        for start, end, wing in ((a, b, c), (b, c, a), (c, a, b)):
            wings[min(start, end), max(start, end)].append(wing)
    valleys = set(map(tuple, arrays["creases"][arrays["target_angles"] > 0].tolist()))
    inner = {edge: pair for edge, pair in wings.items() if len(pair) == 2}
    stiffness = [STRETCH] * len(wings) + [ASYMMETRIC if edge in valleys else SYMMETRIC for edge in inner]
    pins = [0, 6] if rows == 5 else list(range(2 * rows + 1))
    return Network(positions, np.array([*wings, *inner.values()]), np.array(stiffness), pins, file)


def iterations(rows: int, steps: int, repeats: int) -> list[str]:
    sheet = network(rows)
    ours = median(run_scene(sheet.scene(steps, PUBLISHED)).seconds("solve") for _ in range(repeats)) / steps
    eigen = median(sheet.eigen(steps, "local-global", ITERATIONS)[1] for _ in range(repeats))
    shapeop, first = sheet.shapeop(steps)
    start, end = arrays_of(sheet.scene(1, PUBLISHED))["positions"]
    gap = np.abs(first - end).max() / np.linalg.norm(np.ptp(start, axis=0))
    return [f"{len(start):,}", milliseconds(ours), against(eigen, ours), against(shapeop, ours), f"{gap:.0e}"]


def converged(rows: int, steps: int, repeats: int) -> list[str]:
    sheet = network(rows)
    ours = median(run_scene(sheet.scene(steps, {})).seconds("solve") for _ in range(repeats)) / steps
    theirs = [
        median(sheet.eigen(steps, method, TOLERANCE)[1] for _ in range(repeats))
        for method in ("l-bfgs", "newton")
    ]
    return [f"{len(sheet.positions):,}", milliseconds(ours), *(against(each, ours) for each in theirs)]


def setup(rows: int) -> list[str]:
    sheet = network(rows)
    published, default = (run_scene(sheet.scene(1, solver)) for solver in (PUBLISHED, {}))
    return [
        f"{len(sheet.positions):,}",
        milliseconds(published.seconds("setup")),
        against(sheet.eigen(1, "local-global", ITERATIONS)[0], published.seconds("setup")),
        milliseconds(default.seconds("setup")),
        f"{default.peak_megabytes:.0f} MB",
    ]


def main(quick: bool) -> None:
    count = 1 if quick else None
    table(
        "A step of 15 local-global iterations",
        ["Vertices", "Flexure", "Eigen", "ShapeOp", "Gap to ShapeOp's step"],
        (iterations(*case) for case in [(5, 3000, 3), (18, 200, 3), (57, 20, 3), (182, 3, 1)][:count]),
    )
    table(
        "A step to tolerance",
        ["Vertices", "Flexure", "Eigen L-BFGS", "CHOLMOD Newton"],
        (converged(*case) for case in [(5, 90, 3), (18, 30, 3), (57, 6, 1)][:count]),
    )
    table(
        "Set-up and memory",
        ["Vertices", "Flexure, local-global", "Eigen", "Flexure, auto", "Peak memory, auto"],
        (setup(rows) for rows in ([5] if quick else [57, 182])),
    )
