"""Skeletons, binding and skinning against skeletor and libigl, on a wavy, knobbly tube."""

from statistics import median

import igl
import numpy as np
import skeletor

from harness import against, flexure, milliseconds, run_scene, scratch, table, timed
from tubes import BONES, FRAMES, Tube, tube

REPEATS = 3


def skinning(case: Tube) -> list[str]:
    runs = (run_scene(case.boned(), "-o", scratch("result.npz")) for _ in range(REPEATS))
    # The summary moves the last frame once more.
    ours = median(run.seconds("skin") for run in runs) / (FRAMES + 1)
    points = np.array(case.mesh.vertices)
    weights = np.maximum(0, 1 - np.abs((BONES - 1) * points[:, :1] - np.arange(BONES)))
    halves = 0.1 * np.arange(BONES)
    turns, moves = np.c_[0 * halves, 0 * halves, np.sin(halves), np.cos(halves)], np.ones((BONES, 3))
    theirs = timed(lambda: igl.dqs(points, weights, turns, moves))
    return [case.label("Skinning a frame"), milliseconds(ours), "libigl `dqs`", against(theirs, ours)]


def binding(case: Tube) -> list[str]:
    ours = median(run_scene(case.boned()).seconds("bind") for _ in range(REPEATS))
    points, faces = np.array(case.mesh.vertices), np.array(case.mesh.faces)
    bone, along = np.divmod(BONES * points[:, 0], 1)
    handles = np.flatnonzero(np.abs(along - 0.5) < 0.03)
    theirs = timed(lambda: igl.harmonic(points, faces, handles, np.eye(BONES)[bone[handles].astype(int)], 2))
    return [case.label("Binding"), milliseconds(ours), "libigl biharmonic", against(theirs, ours)]


def skeleton(case: Tube) -> list[str]:
    ours = median(flexure("skeleton", scratch(case.file)).seconds("setup", "bind") for _ in range(REPEATS))
    theirs = timed(lambda: skeletor.skeletonize.by_wavefront(case.mesh.copy(), waves=1, progress=False))
    return [case.label("Skeleton"), milliseconds(ours), "skeletor wavefront", against(theirs, ours)]


def whole(case: Tube, extension: str) -> list[str]:
    case.mesh.export(scratch(f"whole.{extension}"))
    scene = {**case.scene({}), "skin": {"file": f"whole.{extension}"}}
    run = run_scene(scene, "-o", scratch(f"bent.{extension}"))
    seconds = sum(run.summary["seconds"].values())
    return [case.label(extension.upper()), milliseconds(seconds), f"{run.peak_megabytes:.0f} MB"]


def main(quick: bool) -> None:
    usual, large = (tube(100, 20), tube(200, 20)) if quick else (tube(625, 160), tube(2000, 500))
    rows = [skinning(usual), skinning(large), binding(usual), skeleton(usual)]
    table("Skins", ["Work", "Flexure", "Peer", "Its time"], rows)
    table(
        "From a file to the deformed file",
        ["Mesh", "Time", "Peak memory"],
        (whole(large, extension) for extension in ("ply", "obj", "stl", "glb")),
    )
