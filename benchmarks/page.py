"""The built page, served from loopback to headless Chromium."""

import gzip
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from playwright.sync_api import Page, sync_playwright

from harness import ROOT

SITE = ROOT / "target" / "site"
FLAGS = "--enable-unsafe-swiftshader --disable-background-networking --disable-component-update".split()
FLAGS += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


def download_size() -> int:
    """In bytes, compressed."""
    return sum(len(gzip.compress(file.read_bytes())) for file in SITE.iterdir())


@contextmanager
def opened() -> Iterator[Page]:
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE)) as server,
        sync_playwright() as tools,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = tools.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(viewport={"width": 1100, "height": 720})
        page.on("pageerror", lambda error: print(error, file=sys.stderr))
        page.goto(f"http://127.0.0.1:{server.server_port}")
        page.wait_for_selector("#message", state="detached", timeout=120_000)
        yield page
        server.shutdown()
