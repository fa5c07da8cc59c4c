"""Serves the built page from loopback, and folds a pattern in it with headless Chromium."""

import io
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from page import download_size, opened

PATTERN = """<svg xmlns="http://www.w3.org/2000/svg" width="100mm" height="100mm"
 viewBox="0 0 100 100" fill="none">
<rect width="100" height="100" stroke="black"/><path d="M50 0V100" stroke="blue" opacity="0.5"/></svg>"""
DROP = """(text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "card.svg"));
    document.querySelector("canvas").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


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
