"""Progress bars, which show only if the work takes a while."""

import sys
from typing import Any


class Progress:
    """With `shows` as `None`, there is a bar only in a terminal or a notebook."""

    def __init__(self, shows: bool | None, unit: str) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._shows = is_watched if shows is None else shows
        self._unit = unit
        self._bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        if self._shows:
            if self._bar is None:
                from tqdm.auto import tqdm

                self._bar = tqdm(total=total, unit=self._unit, delay=0.4, leave=False)
            self._bar.update(done - self._bar.n)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
