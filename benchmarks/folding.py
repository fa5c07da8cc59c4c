"""Folding against explicit_baseline.cpp, and the growth of reading and of memory."""

import json
from collections import defaultdict
from statistics import median

import numpy as np

from harness import against, baseline, flexure, milliseconds, run_scene, scratch, table

AMOUNT = 0.6


def pattern(arguments: str) -> str:
    path = scratch("pattern.fold")
    flexure("pattern", *arguments.split(), "-o", path)
    return str(path)


def explicit(arrays: dict[str, np.ndarray]) -> list[float]:
    """The baseline's steps, seconds and largest strain, on the same triangles and targets."""
    wings: dict[tuple[int, int], list[int]] = defaultdict(list)
    for a, b, c in arrays["triangles"].tolist():
        for start, end, wing in ((a, b, c), (b, c, a), (c, a, b)):
            wings[min(start, end), max(start, end)].insert(0 if start < end else 1, wing)
    targets = dict(
        zip(map(tuple, arrays["creases"].tolist()), np.radians(arrays["target_angles"]), strict=True)
    )
    hinges = [(*edge, *pair, targets.get(edge, 0.0)) for edge, pair in wings.items() if len(pair) == 2]
    tables = [arrays["positions"][0], np.array(list(wings)), np.array(hinges), arrays["triangles"]]
    with scratch("sheet.txt").open("w") as file:
        print(*map(len, tables), file=file)
        for rows in tables:
            np.savetxt(file, rows, "%.17g")
    return baseline("explicit_baseline", scratch("sheet.txt"))


def fold(arguments: str) -> list[str]:
    """To a tenth of the baseline's strain, or to the command's own limit if that is less."""
    file = pattern(arguments)
    flexure("fold", file, "--amount", AMOUNT, "--no-contact", "--steps", 1, "-o", scratch("result.npz"))
    _, theirs, strain = explicit(dict(np.load(scratch("result.npz"))))
    scene = {
        "contact": False,
        "sheet": {"file": file, "panels": "hinges"},
        "fold": {"amount": AMOUNT, "steps": 1, "strain": min(strain / 10, 0.005)},
    }
    runs = [run_scene(scene) for _ in range(3)]
    ours, summary = median(run.seconds("setup", "solve") for run in runs), runs[0].summary
    figures = [milliseconds(ours), f"{summary['largest_strain']:.2%}", against(theirs, ours), f"{strain:.1%}"]
    return [f"`{arguments}`", f"{summary['vertices']:,}", *figures]


def reading(side: int) -> list[str]:
    """A Miura-ori's edges as loose lines: shuffled, and each end slipped by a thousandth of a side."""
    with open(pattern(f"miura --rows {side} --columns {side}")) as file:
        document = json.load(file)
    kinds = np.array([{"B": 1, "M": 2, "V": 3}.get(letter, 0) for letter in document["edges_assignment"]])
    ends = np.array(document["vertices_coords"])[document["edges_vertices"]].reshape(-1, 4)
    random = np.random.default_rng(0)
    lines = np.c_[kinds, ends + random.uniform(-2e-5, 2e-5, ends.shape)][kinds > 0]
    np.savetxt(scratch("loose.cp"), random.permutation(lines), "%.10g")
    run = flexure("info", scratch("loose.cp"))
    if run.summary["faces"] != side**2:
        raise RuntimeError("the loose lines were misread")
    return [f"{len(lines):,}", milliseconds(run.seconds("read"))]


def large(side: int) -> list[str]:
    file = pattern(f"miura --rows {side} --columns {side}")
    run = flexure("fold", file, "--amount", AMOUNT, "--no-contact", "--steps", 1)
    return [
        f"{run.summary['vertices']:,}",
        f"{run.seconds('setup', 'solve'):.3g} s",
        f"{run.peak_megabytes:,.0f} MB",
    ]


def main(quick: bool) -> None:
    patterns = [
        "miura --rows 12 --columns 13",
        "waterbomb --rows 5 --columns 11",
        "resch --rings 4",
        "yoshimura --rows 20 --columns 12",
        "miura --rows 50 --columns 50",
    ]
    table(
        "Folding to 60%",
        ["Pattern", "Vertices", "Flexure", "Its strain", "Explicit springs", "Their strain"],
        map(fold, patterns[: 1 if quick else None]),
    )
    table("Reading loose lines", ["Lines", "Time"], map(reading, [22] if quick else [22, 70, 223]))
    table(
        "Folding a large Miura-ori",
        ["Vertices", "Time", "Peak memory"],
        map(large, [9] if quick else [99, 315]),
    )
