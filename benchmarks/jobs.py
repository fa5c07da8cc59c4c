"""Every job, from the file read to the file written, at three sizes and through each interface."""

import json
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from harness import Run, example, flexure, measured, milliseconds, scratch, table, written
from tubes import tube

Scene = dict[str, Any]

# The time leaves out starting Python and importing NumPy; the memory does not.
PYTHON = """
import sys, time, flexure
begun = time.perf_counter()
flexure.run(sys.argv[1]).save(sys.argv[2])
print(time.perf_counter() - begun)
"""
PATTERNS = ["fold", "svg", "cp", "opx"]
OPX = '<object class="oripa.OriLineProxy"><void property="type"><int>{:g}</int></void>{}</object>\n'


def cells(vertices: int, each: float) -> dict[str, int]:
    side = round((vertices / each) ** 0.5)
    return {"rows": side, "columns": side}


def pattern(vertices: int, extension: str) -> str:
    """A Yoshimura pattern in any format."""
    path, shape = (
        scratch(f"job.{extension}"),
        [f"--{key}={count}" for key, count in cells(vertices, 1).items()],
    )
    flexure("pattern", "yoshimura", *shape, "-o", scratch("job.fold"), "-o", scratch("job.svg"))
    document = json.loads(scratch("job.fold").read_text())
    kinds = [{"B": 1, "M": 2, "V": 3}.get(letter, 0) for letter in document["edges_assignment"]]
    lines = np.c_[kinds, np.array(document["vertices_coords"])[document["edges_vertices"]].reshape(-1, 4)]
    if extension == "cp":
        np.savetxt(path, lines, "%.10g")
    if extension == "opx":
        ends = "".join(
            f'<void property="{name}"><double>{{}}</double></void>' for name in ("x0", "y0", "x1", "y1")
        )
        path.write_text(
            f"<java>{''.join(OPX.format(kind, ends.format(*rest)) for kind, *rest in lines)}</java>"
        )
    return str(path)


def fold(vertices: int) -> Scene:
    sheet = {"miura": {**cells(vertices, 1), "acute": 72}, "panels": "hinges"}
    return {"sheet": sheet, "fold": {"amount": 0.4, "strain": 0.005, "steps": 5}}


def hung(vertices: int, **sheet: Any) -> Scene:
    miura = {**cells(vertices, 1), "acute": 55, "angle": 45}
    return {
        "sheet": {"miura": miura, "size": 0.2, **sheet},
        "gravity": [0, -2, -0.2],
        "support": [{"side": "+y"}],
    }


def swing(vertices: int) -> Scene:
    return {**hung(vertices, springs={"mass": 0.01, "stretch": 100, "bending": 10}), "dynamic": {"steps": 20}}


def pose(vertices: int) -> Scene:
    return tube(vertices // 20, 200).scene({})


RUNS: list[tuple[str, Callable[[int], Scene], str]] = [
    ("Fold, to a picture", fold, "png"),
    ("Springs in motion, to an animation", swing, "gif"),
    ("Paper under its weight, to arrays", lambda size: {**hung(size), "static": {"steps": 4}}, "npz"),
    ("Modes of paper, to a table", lambda size: {**hung(size), "modes": {}}, "csv"),
    ("A skin of ten times the vertices, to GLB", pose, "glb"),
]


def cell(run: Run, seconds: float) -> str:
    return f"{milliseconds(seconds)}, {run.peak_megabytes:,.0f} MB"


def command(*arguments: object) -> str:
    run = min((flexure(*arguments) for _ in range(2)), key=lambda run: run.wall_seconds)
    return cell(run, run.wall_seconds)


def through(interface: str, scene: Scene, extension: str) -> str:
    files = [written(scene), scratch(f"job.{extension}")]
    if interface == "command":
        return command("run", files[0], "-o", files[1])
    program = [sys.executable, "-c", PYTHON] if interface == "Python" else [example("studio", "job")]
    run = measured(*program, *files)
    return cell(run, float(str(run.summary)))


def others(vertices: int) -> dict[str, str]:
    rings, mesh = round((vertices / 9) ** 0.5), scratch(tube(vertices // 20, 200).file)
    return {
        "`pattern`": command("pattern", "resch", "--rings", rings, "-o", scratch("job.svg")),
        **{f"`info`, of `.{own}`": command("info", pattern(vertices, own)) for own in PATTERNS},
        "`skeleton`, of ten times the vertices": command("skeleton", mesh),
    }


def across(columns: list[dict[str, str]]) -> list[list[str]]:
    return [[name, *(column[name] for column in columns)] for name in columns[0]]


def outputs(vertices: int) -> dict[str, str]:
    extensions = "npz fold glb pvd obj csv plot.png png gif".split()
    falling = {**swing(vertices), "support": [], "contact": False}
    runs = {own: flexure("run", written(falling), "-o", scratch(f"job.{own}")) for own in extensions}
    return {f"`.{own}`": cell(run, run.seconds("write")) for own, run in runs.items()}


def main(quick: bool) -> None:
    sizes = [100] if quick else [100, 1000, 10_000]
    header = [f"{size:,} vertices" for size in sizes]
    table(
        "Runs",
        ["Job", "Through", *header],
        (
            [name, interface, *(through(interface, scene(size), extension) for size in sizes)]
            for name, scene, extension in RUNS
            for interface in ("command", "Python", "studio")
        ),
    )
    commands = [others(size) for size in sizes]
    table("Other commands", ["Command", *header], across(commands))
    table("Writing a motion of 21 frames", ["Output", *header], across([outputs(size) for size in sizes]))
