"""How soon the studio answers a drag, and how fast the page solves."""

import subprocess
from typing import Any

import tomli_w

from harness import against, example, milliseconds, run_scene, scratch, table
from page import download_size, opened
from tubes import tube

SOLVE = """async (scene) => JSON.parse((await import("./flexure_studio.js")).Server.run(scene))"""


def drag(what: str, scene: dict[str, Any], key: str, step: list[float]) -> list[str]:
    scratch("drag.toml").write_text(tomli_w.dumps(scene).replace('"VALUE"', "VALUE"))
    printed = subprocess.check_output([example("studio", "drag"), scratch("drag.toml"), key, *map(str, step)])
    return [what, *(milliseconds(float(figure)) for figure in printed.split())]


def drags(side: int, rings: int) -> list[list[str]]:
    flat, skin = {"miura": {"rows": side, "columns": side}, "panels": "hinges"}, tube(rings, 160)
    folded = {"miura": {"rows": side, "columns": side, "angle": 50}}
    pulled = [{"side": "-x"}, {"near": [9.0, 0.0, 0.0], "hold": "hinged", "move": "VALUE"}]
    springs = {"mass": 0.1, "stretch": 80.0, "bending": 5.0}
    sheets: dict[str, dict[str, Any]] = {
        "A vertex of paper at rest": {"sheet": {**folded, "panels": "hinges"}, "static": {"steps": 1}},
        "A vertex of springs in motion": {"sheet": {**folded, "springs": springs}, "dynamic": {"steps": 3}},
    }
    size = f"{(side + 1) ** 2:,} vertices"
    folding = {"sheet": flat, "fold": {"amount": "VALUE", "strain": 0.005}}
    posing = {**skin.scene({}), "support": pulled}
    return [
        drag(f"The fold slider, {size}", folding, "fold.amount", [0.005, 0, 0]),
        *(
            drag(f"{name}, {size}", {**scene, "support": pulled}, "support.1.move", [0, 0, 0.001])
            for name, scene in sheets.items()
        ),
        drag(skin.label("A node of a skin"), posing, "support.1.move", [0, 0, 0.005]),
    ]


def solves(side: int) -> list[list[str]]:
    miura = {"miura": {"rows": side, "columns": side}, "panels": "hinges"}
    waterbomb = {"rows": side // 2, "columns": side // 2, "angle": 2}
    springs = {"mass": 0.1, "stretch": 80.0, "bending": 5.0}
    hung = {"gravity": [0, -9.81, -1], "support": [{"side": "+y"}], "dynamic": {"steps": 30}}
    bent = {"support": [{"side": "-x"}, {"side": "+x", "hold": ["z"], "move": [0, 0, 0.5]}]}
    scenes: dict[str, dict[str, Any]] = {
        "Folding": {"sheet": miura, "fold": {"amount": 0.6, "strain": 0.005}},
        "Springs in motion": {"sheet": {"waterbomb": waterbomb, "springs": springs}, **hung},
        "A skin": {"skin": {"shape": "figure"}, **bent, "static": {"steps": 40}},
    }
    rows = []
    with opened() as page:
        for name, scene in scenes.items():
            summaries = [page.evaluate(SOLVE, tomli_w.dumps(scene)) for _ in range(3)]
            browser = min(sum(summary["seconds"].values()) for summary in summaries)
            native = min(sum(run_scene(scene, "--threads", 1).summary["seconds"].values()) for _ in range(3))
            rows.append([name, milliseconds(native), against(browser, native)])
    return rows


def main(quick: bool) -> None:
    side, rings = (8, 50) if quick else (31, 625)
    table("From a drag to the new positions", ["Dragged", "Median", "95th percentile"], drags(side, rings))
    table("Solving in the browser", ["Work", "Native, one thread", "Chromium"], solves(side))
    print(f"\nThe page downloads as {download_size() / 1e6:.1f} MB, compressed with gzip.")
