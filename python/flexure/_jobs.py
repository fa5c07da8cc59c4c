"""What the commands do."""

from functools import partial
from pathlib import Path
from typing import Any

from . import _core
from ._errors import InputError
from ._progress import Progress
from ._result import Result
from ._scene import PathLike, Scene, SceneLike


def run(scene: SceneLike, *, frames: bool = True, progress: bool | None = None) -> Result:
    """Runs a scene: a dict, the path of a file, or the name of an example.

    Without `frames`, only the first and the last are kept. A long run shows its `progress` in a terminal or a
    notebook, and Ctrl-C stops it. Raises `InputError` or `AnalysisError`.
    """
    scene = Scene(scene)
    with Progress(progress, "step") as bar:
        return Result(scene._parsed().run(frames, False, bar), partial(run, scene, frames=frames))


def fold(
    pattern: Any,
    amount: float = 1.0,
    *,
    size: float | None = None,
    tolerance: float | None = None,
    steps: int | None = None,
    state: int | None = None,
    contact: bool = True,
    progress: bool | None = None,
) -> Result:
    """Folds a flat pattern, with each crease aiming at `amount` times its angle.

    The pattern is a path, a `Mesh` with creases, or the name of a tessellation. `size` is its longer side,
    `steps` the frames after the flat one, and `state` which order of its layers it ends in, counted from 1.
    Points of a drawing within `tolerance` of its diagonal are merged.
    """
    is_named = isinstance(pattern, str) and pattern in _core.GENERATORS and not Path(pattern).is_file()
    sheet = {pattern: {}} if is_named else {"file": pattern}
    scene = {
        "contact": contact,
        "sheet": {**sheet, "size": size, "tolerance": tolerance, "panels": "hinges"},
        "fold": {"amount": amount, "steps": steps, "state": state, "strain": _core.QUICK_STRAIN},
    }
    return run(scene, progress=progress)


def pattern(kind: str, **parameters: Any) -> Result:
    """Generates a tessellation, such as `pattern("miura", rows=4, angle=30)`."""
    if kind not in _core.GENERATORS:
        raise InputError(f"there is no tessellation `{kind}`; choose from {', '.join(_core.GENERATORS)}")
    return Result(
        Scene({"sheet": {kind: parameters}})._parsed().still(), partial(pattern, kind, **parameters)
    )


def design(
    kind: str,
    surface: Any = "dome",
    *,
    rows: int | None = None,
    columns: int | None = None,
    depth: float | None = None,
    flat_foldable: bool = False,
    size: float | None = None,
) -> Result:
    """Fits a "waterbomb" or a "miura" to a path, a `Mesh` or a trimesh, or to "dome", "saddle" or "vase".

    Its `positions` run from the flat pattern to the fitted shape. `depth` is that of the corrugation, and
    `size` the longest side that the surface is scaled to. Raises `InputError` where that is too curved.
    """
    counts = {"rows": rows, "columns": columns}
    table = {"kind": kind, "surface": surface, **counts, "depth": depth, "flat_foldable": flat_foldable}
    return _design_in(Scene({"sheet": {"design": table, "size": size}}))


def _design_in(scene: Scene) -> Result:
    return Result(_core.design(scene._parsed()), partial(_design_in, scene))


def skeleton(mesh: Any, detail: float | None = None) -> Result:
    """Finds the skeleton of a path, a `Mesh` or a trimesh. A `detail` of 2 finds limbs half as large."""
    return _skeleton_in(Scene({"skin": {"file": mesh}, "frame": {"detail": detail}}))


def _skeleton_in(scene: Scene) -> Result:
    return Result(_core.skeleton(scene._parsed()), partial(_skeleton_in, scene))


def info(path: PathLike, *, states: bool = False, motions: bool = False) -> Result:
    """Reads a pattern, a mesh, a skeleton or a scene. The summary says what was mended or ignored.

    With `states`, it also counts the orders that a pattern's layers can have once it is folded. With
    `motions`, its frames show how a sheet moves with rigid panels.
    """
    again = partial(info, Path(path).absolute(), states=states, motions=motions)
    return Result(_core.info(path, states, motions), again)


def examples() -> dict[str, str]:
    """The name and the title of each built-in scene."""
    return {name: title for name, title, _ in _core.examples()}
