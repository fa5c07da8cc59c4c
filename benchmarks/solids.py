"""Meshes as solids at default settings, against scikit-fem on its coarsest grid that is as accurate."""

import time

import numpy as np
import trimesh

from harness import against, arrays_of, milliseconds, run_scene, scratch, table
from solid_reference import DENSITY, POISSON, SOLIDS, YOUNG

# For each solid, the grids that fit its shape, from coarse to fine. The last gives the reference.
GRIDS = {
    "bar": [(5, 1, 1), (10, 1, 1), (15, 2, 1), (30, 3, 2), (60, 6, 4)],
    "taper": [(6, 1, 1), (12, 2, 2), (24, 3, 3), (48, 6, 6)],
    "ruler": [(10, 2, 1), (20, 3, 1), (40, 6, 1), (80, 12, 2)],
    "block": [(2, 1, 1), (3, 2, 2), (5, 3, 3), (8, 5, 5), (16, 10, 10)],
    "notch": [(50, 1, 1), (100, 1, 1), (100, 2, 2), (200, 4, 4)],
    "bracket": [(10, 2, 10), (20, 3, 20), (40, 6, 40)],
    "i-beam": [(5, 3, 3), (10, 3, 3), (20, 3, 3), (40, 3, 3), (80, 6, 6)],
    "parallelogram": [(8, 1, 6), (16, 1, 6), (32, 3, 6), (64, 6, 12)],
}


def ours(name: str) -> tuple[float, np.ndarray]:
    """The seconds of a static run and one for modes, each from the file; and what they found."""
    solid, force = SOLIDS[name], 1e-6
    trimesh.Trimesh(*solid.surface(), process=False).export(scratch("solid.ply"))
    scene = {
        "skin": {"file": "solid.ply"},
        "frame": {"material": {"young": YOUNG, "poisson": POISSON, "density": DENSITY}},
        "support": [{"side": "-" + "xyz"[solid.root]}],
    }
    pushed = {**scene, "load": [{"side": "+x", "force": [0, 0, force]}], "static": {"steps": 1}}
    sounded = {**scene, "modes": {"count": 1}}
    seconds = sum(
        min(sum(run_scene(own).summary["seconds"].values()) for _ in range(3)) for own in (pushed, sounded)
    )
    return seconds, np.array(
        [arrays_of(pushed)["displacements"][-1] / force, arrays_of(sounded)["frequencies"][0]]
    )


def row(name: str, grids: list[tuple[int, int, int]]) -> list[str]:
    theirs = []
    for counts in grids:
        begun = time.perf_counter()
        found = np.array(SOLIDS[name].reference(counts))
        theirs.append((time.perf_counter() - begun, found))
    (seconds, found), due = ours(name), theirs[-1][1]
    error = np.abs(found / due - 1).max()
    as_accurate = next(own[0] for own in theirs if np.abs(own[1] / due - 1).max() <= error)
    return [name.title(), f"{error:.1%}", milliseconds(seconds), against(as_accurate, seconds)]


def main(quick: bool) -> None:
    rows = [row("bar", GRIDS["bar"][:3])] if quick else [row(*own) for own in GRIDS.items()]
    table("Solids", ["Shape", "Error", "Flexure", "scikit-fem"], rows)
