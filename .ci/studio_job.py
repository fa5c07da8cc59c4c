"""A whole job in the studio, for any window or page. It finds its way by what is on the screen."""

import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import tomllib
from numpy.typing import NDArray
from PIL import Image

CARD = """<svg xmlns="http://www.w3.org/2000/svg" width="100mm" height="100mm" viewBox="0 0 100 100">
<rect width="100" height="100" fill="none" stroke="black"/>
<path d="M50 0V100" stroke="blue" opacity="0.25"/></svg>"""
FLAT_PAPER, ACCENT, PIN = (255, 243, 218), (38, 118, 196), (30, 32, 38)
GROUNDS = [(44, 48, 56), (252, 252, 253)]
KEYS = {"Open": "ctrl+o", "Save": "ctrl+s", "Export": "ctrl+e", "Pin": "p", "Drag": "d"}

Point = NDArray[np.float64]
Pixels = NDArray[np.int_]
Mask = NDArray[np.bool_]


class User(ABC):
    """Works on the files in a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @abstractmethod
    def restart(self, file: Path | None = None) -> None:
        """Ends any studio with no chance to save, and starts another."""

    @abstractmethod
    def screenshot(self) -> Image.Image: ...

    @abstractmethod
    def press(self, point: Point) -> None: ...

    @abstractmethod
    def move(self, point: Point) -> None: ...

    @abstractmethod
    def release(self) -> None: ...

    @abstractmethod
    def command(self, name: str) -> None:
        """Gives one of `KEYS`, by its key or by its button."""

    def pixels(self) -> Pixels:
        return np.asarray(self.screenshot().convert("RGB"), int)

    def find(self, what: Callable[[Pixels], Mask]) -> Point:
        """The places of some pixels, once there are some and they have come to rest."""
        found = np.empty((0, 2))

        def rests() -> bool:
            nonlocal found
            before, found = found, np.argwhere(what(self.pixels()))[:, ::-1].astype(float)
            return len(found) > 100 and np.array_equal(before, found)

        self.wait_until(rests, what.__name__)
        return found

    def wait_until(self, holds: Callable[[], bool], what: str) -> None:
        deadline = time.monotonic() + 90
        while not holds():
            assert time.monotonic() < deadline, f"waited in vain for {what}"
            time.sleep(0.3)

    def click(self, point: Point) -> None:
        self.press(point)
        self.release()
        time.sleep(0.4)  # Or the next would make it a double click.

    @contextmanager
    def changing(self, what: Callable[[Pixels], Mask]) -> Iterator[None]:
        """Waits for some pixels to answer, since a slow window takes all the input that it missed at once."""
        before = what(self.pixels())
        yield
        self.wait_until(lambda: not np.array_equal(what(self.pixels()), before), what.__name__)

    def choose(self, tool: str) -> None:
        with self.changing(chosen_tool):
            self.command(tool)

    def write(self, command: str, name: str) -> Path:
        self.command(command)
        self.click(np.median(self.find(main_button), axis=0))
        self.fetch(self.folder / name)
        return self.folder / name

    def fetch(self, file: Path) -> None:
        """Waits for a file that the studio is writing. A browser makes it empty at first."""
        self.wait_until(lambda: file.exists() and file.stat().st_size > 0, file.name)


def having(colour: tuple[int, int, int], pixels: Pixels) -> Mask:
    return np.asarray((pixels == colour).all(axis=2))


def without_lines(mask: Mask) -> Mask:
    return mask & np.roll(mask, 3, axis=0) & np.roll(mask, 3, axis=1)


def shows_view(pixels: Pixels) -> bool:
    """The gallery has no 3D view, and a dialog dims it."""
    return any(having(ground, pixels).mean() > 0.05 for ground in GROUNDS)


def flat_paper(pixels: Pixels) -> Mask:
    return having(FLAT_PAPER, pixels)


def lit_paper(pixels: Pixels) -> Mask:
    red, green, blue = pixels.transpose(2, 0, 1)
    is_warm = (red > green) & (green > blue) & (red - blue > 25) & (blue > 110)
    return without_lines(is_warm & ~flat_paper(pixels) & shows_view(pixels))


def pins(pixels: Pixels) -> Mask:
    return without_lines(having(PIN, pixels))


def chosen_tool(pixels: Pixels) -> Mask:
    return having(ACCENT, pixels[:80])


def main_button(pixels: Pixels) -> Mask:
    """That of a dialog, or of the gallery."""
    return without_lines(having(ACCENT, pixels) & (not shows_view(pixels)))


def open_card(user: User, name: str) -> None:
    (user.folder / f"{name}.svg").write_text(CARD)
    user.restart(user.folder / f"{name}.svg")


def check_lettering(user: User) -> None:
    """Names that the studio's own fonts lack would both be a box."""
    bars = []
    for name in "折纸":
        open_card(user, name)
        user.find(lit_paper)
        bars.append(user.pixels()[:24])
    assert not np.array_equal(bars[0], bars[1]), "Chinese names are drawn alike"


def do_job(user: User, flexure: str) -> None:
    """Folds a card, pins one half, pulls the other, crashes, saves and exports."""
    open_card(user, "card")
    user.find(lit_paper)
    user.choose("Pin")
    flat = user.find(flat_paper)
    low, high = flat.min(axis=0), flat.max(axis=0)
    for share in [(0.02, 0.02), (0.02, 0.98), (0.48, 0.98)]:
        with user.changing(pins):
            user.click(low + (high - low) * share)
    user.choose("Drag")
    paper = user.find(lit_paper)
    corner = paper[paper[:, 0].argmax()] - (3, 0)
    with user.changing(pins):
        user.press(corner)
        user.move(corner - (0, 20))
    user.release()
    user.choose("Pin")

    user.restart()
    user.click(np.median(user.find(main_button), axis=0))
    user.find(lit_paper)
    scene = user.write("Save", "card.toml")
    supports = tomllib.loads(scene.read_text())["stage"][-1]["support"]
    assert ["move" in support for support in supports] == [False, False, False, True], supports
    with Image.open(user.write("Export", "card-result.gif")) as animation:
        assert getattr(animation, "n_frames", 1) == 31

    subprocess.run([flexure, "run", scene, "-o", user.folder / "card.npz"], check=True, capture_output=True)
    folded, pulled = np.load(user.folder / "card.npz")["positions"][[20, 30]]
    moves = [(pulled - folded)[support["vertices"][0]] for support in supports]
    assert np.allclose(moves, [support.get("move", [0, 0, 0]) for support in supports], atol=1e-7)
    assert moves[-1][2] > 1e-3, "the corner was pulled up"
