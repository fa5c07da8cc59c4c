"""Serves the built page from loopback, and folds a pattern in it with headless Chromium."""

import gzip
import io
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

SITE = Path(__file__).resolve().parent.parent / "target" / "site"
FLAGS = "--enable-unsafe-swiftshader --disable-background-networking --disable-component-update".split()
PATTERN = """<svg xmlns="http://www.w3.org/2000/svg" width="100mm" height="100mm" viewBox="0 0 100 100" fill="none">
<rect width="100" height="100" stroke="black"/><path d="M50 0V100" stroke="blue"/></svg>"""
DROP = """(text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "card.svg"));
    document.querySelector("canvas").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


def download_size() -> int:
    """In bytes, compressed."""
    return sum(len(gzip.compress(file.read_bytes())) for file in SITE.iterdir())


@contextmanager
def opened() -> Iterator[Page]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE)) as server, sync_playwright() as tools:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = tools.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(viewport={"width": 1100, "height": 720})
        page.on("pageerror", lambda error: print(error, file=sys.stderr))
        page.goto(f"http://127.0.0.1:{server.server_port}")
        page.wait_for_selector("#message", state="detached", timeout=120_000)
        yield page
        server.shutdown()


def shows_paper(picture: bytes) -> bool:
    """Whether the middle of the window has warm, lit faces."""
    pixels = np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), int)[150:-100, 330:-330]
    return bool((pixels[..., 0] - pixels[..., 2] > 25).mean() > 0.03)


def main() -> None:
    assert download_size() < 5e6, f"the page is {download_size()} bytes"
    with opened() as page, tempfile.TemporaryDirectory() as folder:
        page.mouse.click(600, 12)
        page.evaluate(DROP, PATTERN)
        for _ in range(30):
            page.wait_for_timeout(1000)
            if page.title().startswith("card"):
                break
        page.wait_for_timeout(3000)
        assert shows_paper(page.screenshot(path=sys.argv[1] if sys.argv[1:] else None))
        with page.expect_download(timeout=120_000) as download:
            for keys in ["Control+e", "Enter"]:
                page.keyboard.press(keys)
                page.wait_for_timeout(1000)
        download.value.save_as(Path(folder) / "card.gif")
        assert getattr(Image.open(Path(folder) / "card.gif"), "n_frames", 1) == 21
    print(f"The page folds a pattern, and downloads as {download_size() / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
