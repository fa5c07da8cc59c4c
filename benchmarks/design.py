"""Fitting tessellations to surfaces, and what is made of them."""

from collections.abc import Iterator

from harness import flexure, milliseconds, scratch, table

# With about 300, 3,000 and 30,000 vertices.
ROWS = {"waterbomb": [9, 31, 99], "miura": [16, 54, 172]}


def rows(quick: bool) -> Iterator[list[str]]:
    pattern = scratch("fitted.fold")
    for kind, counts in ROWS.items():
        for count in counts[: 1 if quick else None]:
            fit = ["design", kind, "--surface", "saddle", "--rows", count, "--size", count / 50]
            alone, printed = flexure(*fit), flexure(*fit, "-o", scratch("fitted.print.stl"))
            flexure(*fit, "-o", pattern)
            seconds = [alone.seconds("solve"), alone.wall_seconds, printed.wall_seconds - alone.wall_seconds]
            seconds.append(flexure("info", pattern).seconds("solve"))
            yield [f"{kind}, {alone.summary['vertices']:,} vertices", *map(milliseconds, seconds)]


def main(quick: bool) -> None:
    table("Design", ["On a saddle", "Fit", "Whole command", "A print adds", "Rigid motions"], rows(quick))
