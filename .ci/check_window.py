"""Opens a pattern in the studio on the display that it is given, and looks at the window."""

import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from check_page import PATTERN, shows_paper
from PIL import ImageGrab


def screenshot() -> bytes:
    picture = io.BytesIO()
    ImageGrab.grab().save(picture, "png")
    return picture.getvalue()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "card.svg").write_text(PATTERN)
        with subprocess.Popen([sys.argv[1], "studio", Path(folder) / "card.svg"]) as studio:
            for _ in range(20):
                time.sleep(3)
                if is_drawn := shows_paper(screenshot()):
                    break
            assert studio.poll() is None, "the studio ended"
            studio.terminate()
    assert is_drawn, "the window shows no paper"
    print("The window shows the fold.")


if __name__ == "__main__":
    main()
