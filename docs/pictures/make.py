"""Draws the gallery's thumbnails and the manual's plots. Needs Pillow and `flexure` on the path."""

import json
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

HERE = Path(__file__).parent
GENERATORS = ["waterbomb", "miura", "yoshimura", "kresling", "resch", "square-twist"]
FITS = [("waterbomb", "dome"), ("miura", "saddle"), ("waterbomb", "vase")]
COLUMNS, WIDTH, HEIGHT = 6, 264, 198


def flexure(*arguments: object) -> str:
    return subprocess.check_output(["flexure", *map(str, arguments)], text=True)


def thumbnail(command: list[str], folder: Path) -> Image.Image:
    flexure(*command, "-o", folder / "own.png", "--pixels", 2 * WIDTH, 2 * HEIGHT)
    return Image.open(folder / "own.png").resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS)


def main() -> None:
    examples = [example["name"] for example in json.loads(flexure("example", "--json"))["examples"]]
    commands = [["fold", name, "--amount", "0.5"] for name in GENERATORS] + [
        ["run", name] for name in examples
    ]
    gallery = Image.new("RGB", (COLUMNS * WIDTH, -(-len(commands) // COLUMNS) * HEIGHT), "white")
    with tempfile.TemporaryDirectory() as folder:
        for i, command in enumerate(commands):
            gallery.paste(thumbnail(command, Path(folder)), (i % COLUMNS * WIDTH, i // COLUMNS * HEIGHT))
    gallery.quantize(256, Image.Quantize.MEDIANCUT, kmeans=3, dither=Image.Dither.NONE).save(
        HERE / "gallery.png", optimize=True
    )
    for name in ["crush", "wheel", "umbrella", "gripper", "bistable", "kresling", "set", "actuator"]:
        flexure("run", name, "-o", HERE / f"{name}.plot.png", "--pixels", 480, 320)
    fits = Image.new("RGB", (3 * WIDTH, HEIGHT), "white")
    with tempfile.TemporaryDirectory() as folder:
        for i, (kind, surface) in enumerate(FITS):
            fits.paste(thumbnail(["design", kind, "--surface", surface], Path(folder)), (i * WIDTH, 0))
    fits.save(HERE / "fits.png", optimize=True)
    flexure("run", "kirigami", "-o", HERE / "kirigami.png", "--pixels", 640, 400)
    flexure("run", "truss", "-o", HERE / "truss.diagram.png", "--pixels", 700, 520)
    flexure("run", "crane", "-o", HERE / "crane.gif", "--pixels", 400, 300)
    flexure("run", "crush", "-o", HERE / "crush.gif", "--pixels", 400, 300)


if __name__ == "__main__":
    main()
