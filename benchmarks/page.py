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
def served() -> Iterator[str]:
    """Gives the page's address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def load(page: Page, address: str) -> None:
    page.goto(address)
    page.wait_for_selector("#message", state="detached", timeout=120_000)


@contextmanager
def opened(width: int = 1100, height: int = 720, is_phone: bool = False) -> Iterator[Page]:
    with served() as address, sync_playwright() as tools:
        browser = tools.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(
            viewport={"width": width, "height": height}, has_touch=is_phone, is_mobile=is_phone
        )
        page.on("pageerror", lambda error: print(error, file=sys.stderr))
        load(page, address)
        yield page
