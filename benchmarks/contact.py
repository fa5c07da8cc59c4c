"""Close pairs and a safe step against the IPC Toolkit, and what contact adds to a run."""

import subprocess
import time
from statistics import median
from typing import Any

import ipctk
import numpy as np

from harness import against, arrays_of, example, milliseconds, run_scene, scratch, table

THICKNESS = 1e-4


def sheet(kind: str, side: int, angle: float) -> dict[str, Any]:
    return {kind: {"rows": side, "columns": side, "angle": angle}, "panels": "hinges"}


def search(kind: str, side: int, angles: tuple[float, float]) -> list[str]:
    """One straight step between two rigidly folded states. Both sides use all cores."""
    still = {"contact": False, "dynamic": {"steps": 1}}
    ends = [arrays_of({"sheet": sheet(kind, side, angle), **still}) for angle in angles]
    start, end = (arrays["positions"][0] for arrays in ends)
    triangles = ends[0]["triangles"].astype(np.int32)
    for name, array in [("from", start), ("to", end), ("triangles", triangles.astype(np.uint32))]:
        np.save(scratch(f"{name}.npy"), array)
    printed = subprocess.check_output([example("contact", "sweep"), scratch(""), str(THICKNESS)])
    ours, our_share, _ = map(float, printed.split())

    mesh, times = ipctk.CollisionMesh(start, ipctk.edges(triangles), triangles), []
    for _ in range(3):
        begun = time.perf_counter()
        candidates = ipctk.Candidates()
        candidates.build(mesh, start, end, THICKNESS / 2)
        share = candidates.compute_collision_free_stepsize(mesh, start, end, 0.0, ipctk.AdditiveCCD())
        times.append(time.perf_counter() - begun)
    motion = f"{kind}, {angles[0]}° to {angles[1]}°"
    return [
        motion,
        f"{len(start):,}",
        milliseconds(ours),
        against(median(times), ours),
        f"{our_share:.2f}, {share:.2f}",
    ]


def cost(name: str, scene: dict[str, Any]) -> list[str]:
    runs = [[run_scene({**scene, "contact": contact}) for _ in range(5)] for contact in (False, True)]
    without, guarded = (min(run.seconds("setup", "solve") for run in own) for own in runs)
    summary = runs[1][0].summary
    touches = "yes" if summary["touching"] else "no"
    return [name, f"{summary['vertices']:,}", touches, milliseconds(without), against(guarded, without)]


def runs(side: int) -> list[tuple[str, dict[str, Any]]]:
    hung = {"gravity": [0, -1, -0.1], "support": [{"side": "+y"}]}
    motion = {**hung, "dynamic": {"steps": 20}}
    springs = {"mass": 1e-4 * side**2, "stretch": 80.0, "bending": 5.0}
    return [
        ("Folding", {"sheet": sheet("miura", side, 0), "fold": {"amount": 0.5, "strain": 0.005, "steps": 5}}),
        ("Loading", {"sheet": sheet("miura", side, 40), **hung, "static": {"steps": 4}}),
        ("Paper in motion", {"sheet": sheet("miura", side, 40), **motion}),
        (
            "Springs in motion",
            {"sheet": {**sheet("miura", side, 40), "panels": "plates", "springs": springs}, **motion},
        ),
    ]


def main(quick: bool) -> None:
    sides = [31] if quick else [31, 99, 315]
    motions = [("miura", side, angles) for side in sides for angles in [(60.0, 60.2), (85.0, 85.01)]]
    table(
        "Close pairs and a safe step",
        ["Motion", "Vertices", "Flexure", "IPC Toolkit", "Safe shares"],
        (search(*motion) for motion in motions),
    )
    table(
        "What contact adds to a run",
        ["Run", "Vertices", "Touches", "Without", "With"],
        (cost(*run) for side in ([8] if quick else [31, 70]) for run in runs(side)),
    )
