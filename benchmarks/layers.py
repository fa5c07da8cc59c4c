"""Ordering layers against Rabbit Ear, and what contact adds to shutting a tessellation."""

import os
import subprocess
from statistics import median

import tomllib

from folding import pattern
from harness import ROOT, against, flexure, milliseconds, scratch, table


def crane() -> str:
    """The built-in one, with its wings folded down."""
    drawing = tomllib.loads((ROOT / "examples" / "crane.toml").read_text())["sheet"]["svg"]
    scratch("crane.svg").write_text(drawing.replace('opacity="0.45"', ""))
    flexure("info", scratch("crane.svg"), "-o", scratch("pattern.fold"))
    return str(scratch("pattern.fold"))


def rabbit_ear(file: str) -> float:
    folder = scratch("node")
    if not folder.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, "rabbit-ear@0.9.32"], check=True)
    modules = {**os.environ, "NODE_PATH": str(folder / "node_modules")}
    printed = subprocess.check_output(["node", ROOT / "benchmarks" / "layers_baseline.js", file], env=modules)
    return float(printed.split()[-1])


def order(name: str) -> list[str]:
    file = crane() if name == "crane" else pattern(name)
    runs = [flexure("fold", file) for _ in range(5)]
    if not runs[0].summary["arrived"]:
        raise RuntimeError(f"{name} has no order")
    ours = median(run.seconds("solve") for run in runs)
    return [
        f"`{name}`",
        f"{runs[0].summary['triangles']:,}",
        milliseconds(ours),
        against(rabbit_ear(file), ours),
    ]


def shut(name: str) -> list[str]:
    file = pattern(name)
    animated = ["-o", scratch("result.npz")]
    runs = [flexure("fold", file, *options) for options in (["--no-contact", *animated], animated, [])]
    return [f"`{name}`", *(f"{run.wall_seconds:.3g} s, {run.peak_megabytes:,.0f} MB" for run in runs)]


def main(quick: bool) -> None:
    patterns = [
        "crane",
        "miura --rows 12 --columns 13",
        "waterbomb --rows 5 --columns 6",
        "miura --rows 24 --columns 24",
        "waterbomb --rows 8 --columns 10",
    ]
    table(
        "A first order",
        ["Pattern", "Triangles", "Flexure", "Rabbit Ear"],
        map(order, patterns[: 1 if quick else None]),
    )
    large = ["miura --rows 50 --columns 50", "waterbomb --rows 28 --columns 28"]
    table(
        "Shutting a tessellation",
        ["Pattern", "20 frames, no contact", "20 frames", "The end alone"],
        map(shut, patterns[1:2] if quick else large),
    )
