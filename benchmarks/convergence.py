"""Each example's force on the default mesh, beside that on a far finer one."""

from typing import Any

import numpy as np
import tomllib

from harness import ROOT, run_scene, scratch, table

EXAMPLES = ["bistable", "kresling", "crush", "wheel", "umbrella", "gripper", "kirigami", "actuator", "stent"]
# Each is asked for half of its estimate. That takes the tube many minutes, so it gets one finer mesh.
ACCURACIES = {"crush": 0.034}


def solved(scene: dict[str, Any]) -> tuple[dict[str, Any], np.ndarray]:
    """Its summary, and its largest and its last load."""
    summary = run_scene(scene, "-o", scratch("result.npz")).summary
    arrays = np.load(scratch("result.npz"))
    loads = arrays["forces" if "forces" in arrays else "pressures"]
    return summary, np.array([loads[np.abs(loads).argmax()], loads[-1]])


def row(name: str) -> list[str]:
    scene = tomllib.loads((ROOT / "examples" / f"{name}.toml").read_text(encoding="utf-8"))
    usual, loads = solved(scene)
    scene["sheet"]["accuracy"] = ACCURACIES.get(name, usual["mesh_error"] / 2)
    fine, due = solved(scene)
    return [
        f"`{name}`",
        f"{usual['elements']:,}",
        f"{sum(usual['seconds'].values()):.1f} s",
        f"{usual['mesh_error']:.1%}",
        "; ".join(f"{load:.4g}" for load in loads),
        f"{fine['elements']:,}",
        "; ".join(f"{load:.4g}" for load in due),
        f"{np.abs(loads / due - 1).max():.1%}",
    ]


def main(quick: bool) -> None:
    header = ["Example", "Elements", "Time", "Estimate", "Loads", "Finer", "Loads", "Gap"]
    table("The examples, beside finer meshes", header, map(row, ["umbrella"] if quick else EXAMPLES))
