"""Frames against OpenSees, from the lists of nodes and beams to the displacements."""

import time
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import openseespy.opensees as ops

from harness import against, arrays_of, milliseconds, run_scene, table

UP = [0.1, 0.2, 1.0]


def analysed(system: str, algorithm: str, steps: int) -> float:
    """Loads OpenSees's model. Gives the seconds in `analyze` alone, or infinity if that fails."""
    ops.system(system)
    ops.numberer("Plain")
    ops.constraints("Plain")
    ops.algorithm(algorithm)
    ops.integrator("LoadControl", 1 / steps)
    ops.analysis("Static")
    begun = time.perf_counter()
    return np.inf if ops.analyze(steps) else time.perf_counter() - begun


@dataclass
class Frame:
    nodes: np.ndarray
    beams: np.ndarray
    section: dict[str, float]
    young: float
    poisson: float
    fixed: list[int]
    force: list[float]
    """On the last node."""

    def scene(self, geometry: str) -> dict[str, Any]:
        material = {"young": self.young, "poisson": self.poisson}
        lists = {"nodes": self.nodes.tolist(), "beams": self.beams.tolist()}
        return {
            "frame": {**lists, "up": UP, "section": self.section, "material": material},
            "support": [{"nodes": self.fixed}],
            "load": [{"nodes": [len(self.nodes) - 1], "force": self.force}],
            "static": {"steps": 1, "geometry": geometry},
        }

    def flexure(self, geometry: str, repeats: int) -> tuple[float, np.ndarray]:
        """The least seconds to set up and solve, and the last node's move."""
        seconds = min(run_scene(self.scene(geometry)).seconds("setup", "solve") for _ in range(repeats))
        return seconds, np.diff(arrays_of(self.scene(geometry))["node_positions"][:, -1], axis=0)[0]

    def opensees(self, transform: str, system: str, steps: int) -> tuple[float, np.ndarray]:
        """The seconds to analyse it, and the last node's move."""
        ops.wipe()
        ops.logFile("/dev/null", "-noEcho")
        ops.model("basic", "-ndm", 3, "-ndf", 6)
        for tag, node in enumerate(self.nodes.tolist()):
            ops.node(tag, *node)
        for tag in self.fixed:
            ops.fix(tag, *[1] * 6)
        ops.geomTransf(transform, 1, *UP)
        shear = self.young / (2 + 2 * self.poisson)
        area, j, iy, iz = (self.section[key] for key in ("area", "j", "iy", "iz"))
        for tag, ends in enumerate(self.beams.tolist()):
            ops.element("elasticBeamColumn", tag, *ends, area, self.young, shear, j, iy, iz, 1)
        ops.timeSeries("Linear", 1)
        ops.pattern("Plain", 1, 1)
        ops.load(len(self.nodes) - 1, *self.force, 0.0, 0.0, 0.0)
        ops.test("NormDispIncr", 1e-5 * float(np.linalg.norm(np.ptp(self.nodes, axis=0))), 30)
        seconds = analysed(system, "Linear" if transform == "Linear" else "Newton", steps)
        return seconds, np.array(ops.nodeDisp(len(self.nodes) - 1)[:3])


def compared(ours: tuple[float, np.ndarray], theirs: tuple[float, np.ndarray]) -> list[str]:
    gap = np.linalg.norm(ours[1] - theirs[1]) / np.linalg.norm(theirs[1])
    return [milliseconds(ours[0]), against(theirs[0], ours[0]), f"{gap:.0e}"]


def lattice(side: int) -> list[str]:
    """A cube of beams, fixed at its base and pushed at a top corner."""
    grid = np.arange(side**3).reshape(side, side, side)
    lines = [np.moveaxis(grid, axis, 0) for axis in range(3)]
    beams = np.vstack([np.c_[line[:-1].ravel(), line[1:].ravel()] for line in lines])
    nodes = np.indices(grid.shape, float).reshape(3, -1).T
    section = {"area": 1e-3, "iy": 2e-6, "iz": 1e-6, "j": 1.5e-6}
    frame = Frame(nodes, beams, section, 2e11, 0.3, grid[0].ravel().tolist(), [1e3, 2e3, -1e3])
    theirs = min((frame.opensees("Linear", "Mumps", 1) for _ in range(3)), key=lambda run: run[0])
    return [f"Lattice, {6 * side**2 * (side - 1):,} unknowns", *compared(frame.flexure("linear", 3), theirs)]


def bend() -> list[str]:
    """Bathe and Bolourchi's 45° bend. OpenSees gets its quickest solver and number of load steps."""
    angles = np.linspace(0, np.pi / 4, 33)
    nodes = 100 * np.c_[1 - np.cos(angles), np.sin(angles), 0 * angles]
    section = {"area": 1.0, "iy": 1 / 12, "iz": 1 / 12, "j": 1 / 6}
    frame = Frame(nodes, np.c_[0:32, 1:33], section, 1e7, 0.0, [0], [0.0, 0.0, 600.0])
    least = next(n for n in count(1) if frame.opensees("Corotational", "BandGeneral", n)[0] < np.inf)
    tried = [(system, least + more) for system in ("BandGeneral", "ProfileSPD") for more in range(6)]
    theirs = min((frame.opensees("Corotational", *way) for way in 9 * tried), key=lambda run: run[0])
    return ["45° bend, 32 beams", *compared(frame.flexure("exact", 9), theirs)]


def portal() -> list[str]:
    """With fixed feet, and a girder under 10 kN/m that is pinned at one end. Reactions are compared."""
    nodes, section = [[0, 0, 0], [0, 0, 4], [6, 0, 4], [6, 0, 0]], [5e-3, 8e-5, 6e-6, 2e-7]
    scene = {
        "frame": {
            "nodes": nodes,
            "beams": [[0, 1], [1, 2], [2, 3]],
            "section": dict(zip(("area", "iy", "iz", "j"), section, strict=True)),
            "material": {"young": 2e11},
        },
        "joint": [{"nodes": [2], "free": ["ry"]}],
        "support": [{"nodes": [0, 3]}],
        "load": [{"line": nodes[1:3], "force": [0, 0, -6e4]}],
        "static": {"steps": 1, "geometry": "linear"},
    }
    seconds = min(run_scene(scene).seconds("setup", "solve") for _ in range(9))
    ours = arrays_of(scene)["node_reactions"][-1][[0, 3]][:, [0, 2, 4]] * [1, 1, -1]

    ops.wipe()
    ops.model("basic", "-ndm", 2, "-ndf", 3)
    for tag, (x, _, z) in enumerate(nodes):
        ops.node(tag, float(x), float(z))
    ops.geomTransf("Linear", 1)
    for tag, release in enumerate([0, 2, 0]):
        ops.element(
            "elasticBeamColumn", tag, tag, tag + 1, section[0], 2e11, section[1], 1, "-release", release
        )
    for tag in (0, 3):
        ops.fix(tag, 1, 1, 1)
    ops.timeSeries("Linear", 1)
    ops.pattern("Plain", 1, 1)
    ops.eleLoad("-ele", 1, "-type", "-beamUniform", -1e4)
    theirs = analysed("BandGeneral", "Linear", 1)
    ops.reactions()
    due = np.array([ops.nodeReaction(tag) for tag in (0, 3)])
    assert np.allclose(ours, due, rtol=1e-4), (ours, due)
    return ["Portal with a pin and a spread load", *compared((seconds, ours), (theirs, due))]


def main(quick: bool) -> None:
    rows = [lattice(side) for side in ([4] if quick else [12, 21])]
    table("Frames", ["Work", "Flexure", "OpenSees", "Gap between the answers"], [*rows, bend(), portal()])
