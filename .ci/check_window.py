"""Does a whole job in the studio's window, on the display that it is given. Usage: check_window.py FLEXURE"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageGrab
from studio_job import KEYS, Point, User, check_lettering, do_job


def xdotool(*words: object) -> None:
    subprocess.run(["xdotool", *map(str, words)], check=True, timeout=90, stdout=subprocess.DEVNULL)


class AtWindow(User):
    studio: subprocess.Popen[bytes] | None = None

    def kill(self) -> None:
        if self.studio:
            self.studio.kill()
            self.studio.wait()

    def restart(self, file: Path | None = None) -> None:
        self.kill()
        command = [sys.argv[1], "studio", *([str(file)] if file else [])]
        self.studio = subprocess.Popen(command, env={**os.environ, "XDG_DATA_HOME": str(self.folder)})
        xdotool(
            "search",
            "--sync",
            "--onlyvisible",
            "--all",
            "--pid",
            self.studio.pid,
            "--name",
            ".",
            "windowfocus",
        )

    def screenshot(self) -> Image.Image:
        assert self.studio and self.studio.poll() is None, "the studio ended"
        return ImageGrab.grab()

    def press(self, point: Point) -> None:
        self.move(point)
        xdotool("mousedown", 1)

    def move(self, point: Point) -> None:
        xdotool("mousemove", *map(round, point))

    def release(self) -> None:
        xdotool("mouseup", 1)

    def command(self, name: str) -> None:
        xdotool("key", KEYS[name])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        user = AtWindow(Path(folder))
        try:
            check_lettering(user)
            do_job(user, sys.argv[1])
        finally:
            user.kill()
    print("The window does a whole job.")


if __name__ == "__main__":
    main()
