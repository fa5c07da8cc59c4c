"""The time to a stiffness within 5%, against NGSolve at its cheapest order and grading that get there."""

import time
from collections import defaultdict
from typing import Any

import numpy as np

from harness import against, arrays_of, milliseconds, run_scene, table
from shell_reference import Edge, Shell, rim

PET = {"young": 4e9, "poisson": 0.38, "thickness": 1.25e-4, "crease_stiffness": 0.03}
PUSH = 1e-7
WITHIN = 0.05


def shell(pattern: dict[str, Any]) -> Shell:
    """A generator's own triangles. Its ends are the border edges that run more across y than along it."""
    arrays = arrays_of({"sheet": {**pattern, "panels": "hinges"}, "static": {"steps": 1}})
    points, triangles = arrays["positions"][0], [tuple(own) for own in arrays["triangles"].tolist()]
    kinds: dict[Edge, str] = {(a, b): "crease" for a, b in arrays["creases"].tolist()}
    uses: dict[Edge, int] = defaultdict(int)
    for edge in (edge for triangle in triangles for edge in rim(triangle)):
        uses[edge] += 1
    for edge in (edge for edge, count in uses.items() if count == 1):
        a, b = points[list(edge)]
        if abs(b - a)[1] < 0.7 * np.linalg.norm(b - a):
            kinds[edge] = "root" if a[1] < points[:, 1].mean() else "tip"
    return Shell(points, triangles, kinds)


def ngsolve(coarse: Shell, order: int, levels: int) -> tuple[float, float]:
    """Its seconds, without the grading, and its stiffness."""
    graded, begun = coarse.graded(levels), time.perf_counter()
    stiffness = graded.stiffness(1, order, *PET.values())
    return time.perf_counter() - begun, stiffness


def row(name: str, pattern: dict[str, Any], due: float, tried: list[tuple[int, int]]) -> list[str]:
    support = [{"side": "-y"}, {"side": "+y", "move": [0, -PUSH, 0]}]
    scene = {"sheet": {**pattern, "material": PET}, "support": support, "static": {"steps": 1}}
    ours = min((run_scene(scene) for _ in range(3)), key=lambda run: sum(run.summary["seconds"].values()))
    seconds, error = sum(ours.summary["seconds"].values()), ours.summary["force_range"][1] / PUSH / due - 1
    coarse = shell(pattern)
    ngsolve(coarse, 1, 0)  # so that loading it is not timed
    runs = [(*ngsolve(coarse, *way), way) for way in tried]
    theirs, stiffness, (order, levels) = min(run for run in runs if abs(run[1] / due - 1) <= WITHIN)
    return [
        name,
        f"{milliseconds(seconds)}, {ours.summary['elements']:,} elements",
        f"{error:.1%}",
        f"{against(theirs, seconds)}, order {order} graded {levels} times",
        f"{stiffness / due - 1:.1%}",
    ]


def main(quick: bool) -> None:
    # Each stiffness that is due is NGSolve's at order 4, graded six times.
    miura = {"miura": {"rows": 4, "columns": 4, "angle": 70.0}}
    rows = [
        row("Miura-ori, 4 × 4", miura, 2023, [(2, 5)] if quick else [(2, 4), (2, 5), (3, 3), (3, 4), (4, 3)])
    ]
    if not quick:
        tube = {"waterbomb": {"rows": 3, "columns": 6, "base": 0.03, "tube": "wide"}}
        rows.append(row("Waterbomb tube, 3 × 6", tube, 16_800, [(2, 5), (2, 6), (3, 4), (3, 5)]))
    table("A clamped sheet's stiffness", ["Sheet", "Flexure", "Its error", "NGSolve", "Its error"], rows)
