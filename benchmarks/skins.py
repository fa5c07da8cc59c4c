"""Skeletons, binding and skinning against skeletor and libigl, on a wavy, knobbly tube."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import Any

import igl
import numpy as np
import skeletor
import trimesh

from harness import against, flexure, milliseconds, run_scene, scratch, table

BONES, FRAMES, REPEATS = 8, 10, 3


def axis(along: np.ndarray) -> np.ndarray:
    return np.stack([along, 0.05 * np.sin(7 * along), 0 * along], axis=-1)


@dataclass
class Tube:
    mesh: Any
    file: str

    def scene(self, frame: dict[str, Any]) -> dict[str, Any]:
        return {
            "skin": {"file": self.file},
            "frame": frame,
            "support": [{"side": "-x"}, {"side": "+x", "hold": ["z"], "move": [0.0, 0.0, 0.6]}],
            "static": {"steps": FRAMES},
        }

    def boned(self) -> dict[str, Any]:
        beams = [[bone, bone + 1] for bone in range(BONES)]
        return self.scene({"nodes": axis(np.linspace(0, 1, BONES + 1)).tolist(), "beams": beams})

    def label(self, work: str) -> str:
        return f"{work}, {len(self.mesh.vertices):,} vertices"


@cache
def tube(rings: int, around: int) -> Tube:
    along, angle = np.meshgrid(
        np.linspace(0, 1, rings), np.arange(around) * 2 * np.pi / around, indexing="ij"
    )
    radius = (0.05 + 0.01 * np.sin(25 * along) * np.cos(3 * angle))[..., None]
    points = axis(along) + radius * np.stack([0 * angle, np.cos(angle), np.sin(angle)], axis=-1)
    a = np.arange(rings * around).reshape(rings, around)
    b = np.roll(a, -1, axis=1)
    faces = np.stack([a[:-1], b[:-1], b[1:], a[:-1], b[1:], a[1:]], axis=-1).reshape(-1, 3)
    mesh = trimesh.Trimesh(points.reshape(-1, 3), faces, process=False)
    mesh.export(scratch(f"tube-{rings}.ply"))
    return Tube(mesh, f"tube-{rings}.ply")


def timed(work: Callable[[], object]) -> float:
    def once() -> float:
        begun = time.perf_counter()
        work()
        return time.perf_counter() - begun

    return median(once() for _ in range(REPEATS))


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
