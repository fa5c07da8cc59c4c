"""A wavy, knobbly tube, to be a skin."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import trimesh

from harness import scratch

BONES, FRAMES = 8, 10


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
    mesh.export(scratch(f"tube-{rings}-{around}.ply"))
    return Tube(mesh, f"tube-{rings}-{around}.ply")
