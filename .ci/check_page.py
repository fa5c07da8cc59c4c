"""Does a whole job in the built page: by mouse in Firefox, and by touch in Chromium at a phone's size.

Usage: check_page.py FLEXURE. Firefox has WebGL only on a display.
"""

import io
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from marionette_driver.keys import Keys
from marionette_driver.marionette import ActionSequence, Marionette
from PIL import Image
from playwright.sync_api import Dialog, Download, Page
from studio_job import KEYS, Point, User, check_lettering, do_job, lit_paper

from page import download_size, load, opened, served

WIDTH, HEIGHT = 390, 780


@contextmanager
def firefox(folder: Path) -> Iterator[Marionette]:
    """The system's own, which Playwright cannot drive. It downloads into a folder."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    prefs = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
        "network.dns.disabled": True,
    }
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    browser = Marionette(app="fxdesktop", bin=program, port=port, prefs=prefs, gecko_log=str(folder))
    try:
        browser.start_session({"strictFileInteractability": False})
        browser.timeout.implicit = 90
        yield browser
    finally:
        browser.cleanup()


class InFirefox(User):
    def __init__(self, folder: Path, browser: Marionette, address: str) -> None:
        super().__init__(folder)
        self.browser, self.address = browser, address

    def restart(self, file: Path | None = None) -> None:
        self.browser.navigate(self.address)
        self.browser.find_element("css selector", "body:not(:has(#message))")
        if file:
            self.command("Open")
            self.browser.find_element("css selector", "input[type=file]").send_keys(str(file))

    def screenshot(self) -> Image.Image:
        return Image.open(io.BytesIO(self.browser.screenshot(format="binary", full=False)))

    def mouse(self) -> ActionSequence:
        return self.browser.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})

    def press(self, point: Point) -> None:
        self.move(point)
        self.mouse().pointer_down().perform()

    def move(self, point: Point) -> None:
        self.mouse().pointer_move(*map(round, point)).perform()

    def release(self) -> None:
        self.mouse().pointer_up().perform()

    def command(self, name: str) -> None:
        keyboard, keys = (
            self.browser.actions.sequence("key", "keys"),
            KEYS[name].replace("ctrl+", Keys.CONTROL),
        )
        for key in keys:
            keyboard.key_down(key)
        for key in reversed(keys):
            keyboard.key_up(key)
        keyboard.perform()


class OnPhone(User):
    def __init__(self, folder: Path, page: Page) -> None:
        super().__init__(folder)
        self.page, self.screen = page, page.context.new_cdp_session(page)
        self.downloads: list[Download] = []
        page.on("download", lambda download: self.downloads.append(download))
        self.warnings: list[str] = []
        page.on("dialog", self.accept)

    def accept(self, dialog: Dialog) -> None:
        self.warnings.append(dialog.type)
        dialog.accept()

    def restart(self, file: Path | None = None) -> None:
        load(self.page, self.page.url)
        if file:
            with self.page.expect_file_chooser() as chooser:
                self.command("Open")
            chooser.value.set_files(file)

    def screenshot(self) -> Image.Image:
        return Image.open(io.BytesIO(self.page.screenshot()))

    def touch(self, kind: str, *fingers: Point) -> None:
        points = [{"id": i, "x": x, "y": y} for i, (x, y) in enumerate(fingers)]
        self.screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def press(self, point: Point) -> None:
        self.touch("touchStart", point)

    def move(self, point: Point) -> None:
        self.touch("touchMove", point)

    def release(self) -> None:
        self.touch("touchEnd")

    def command(self, name: str) -> None:
        """The two bars at the top have five buttons each, and that at the bottom has four."""
        taps = {
            "Open": [(0.1, 20), (0.1, 95)],
            "Save": [(0.3, 20)],
            "Export": [(0.5, 20)],
            "Pin": [(0.5, 60), (0.125, HEIGHT - 20)],
            "Drag": [(0.7, 60)],
        }
        for share, y in taps[name]:
            self.click(np.array([share * WIDTH, y]))

    def fetch(self, file: Path) -> None:
        download = self.downloads[0] if self.downloads else self.page.wait_for_event("download")
        download.save_as(self.folder / download.suggested_filename)
        self.downloads.clear()

    def check_pinch(self) -> None:
        before = self.find(lit_paper)
        middle = before.mean(axis=0)
        for arm in range(120, 59, -6):
            self.touch("touchStart" if arm == 120 else "touchMove", middle - (arm, 0), middle + (arm, 0))
        self.release()
        shrinking = np.ptp(self.find(lit_paper), axis=0) / np.ptp(before, axis=0)
        assert np.allclose(shrinking, 0.5, atol=0.1), f"a pinch to a half scales by {shrinking}"


def main() -> None:
    assert download_size() < 5e6, f"the page is {download_size()} bytes"
    with tempfile.TemporaryDirectory() as folder, served() as address, firefox(Path(folder)) as browser:
        user = InFirefox(Path(folder), browser, address)
        check_lettering(user)
        do_job(user, sys.argv[1])
    with tempfile.TemporaryDirectory() as folder, opened(WIDTH, HEIGHT, is_phone=True) as page:
        phone = OnPhone(Path(folder), page)
        do_job(phone, sys.argv[1])
        assert phone.warnings == ["beforeunload"], "a reload warns of unsaved work"
        phone.check_pinch()
    print(f"The page does a whole job in each browser, and downloads as {download_size() / 1e6:.2f} MB.")


if __name__ == "__main__":
    main()
