"""Fitting tessellations to surfaces, and what is made of them."""

from collections.abc import Iterator

from harness import flexure, milliseconds, scratch, table

# With about 300, 3,000 and 15,000 vertices.
ROWS = {"waterbomb": [9, 31, 70], "miura": [16, 54, 122]}


def rows(quick: bool) -> Iterator[list[str]]:
    pattern = scratch("fitted.fold")
    for kind, counts in ROWS.items():
        for count in counts[: 1 if quick else None]:
            fit = ["design", kind, "--surface", "saddle", "--rows", count, "--size", count / 50]
            fitted = flexure(*fit, "-o", pattern)
            printed = flexure("info", pattern, "-o", scratch("fitted.print.stl"))
            seconds = [fitted.seconds("solve"), fitted.wall_seconds, printed.seconds("write")]
            yield [f"{kind}, {fitted.summary['vertices']:,} vertices", *map(milliseconds, seconds)]


def main(quick: bool) -> None:
    table("Design", ["On a saddle", "Fit", "To a .fold, with its frames", "A print"], rows(quick))
