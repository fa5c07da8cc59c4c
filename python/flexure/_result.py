"""What a run leaves."""

import base64
import os
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Reals = NDArray[np.float64]
Indices = NDArray[np.int64]

# What a loading may be plotted by, in order of preference.
_CURVES = [
    ("displacements", 1e3, "forces", ("Displacement, mm", "Force, N")),
    ("angles", 1.0, "torques", ("Angle, °", "Torque, N·m")),
    ("volumes", 1e6, "pressures", ("Volume, ml", "Pressure, Pa")),
    ("displacements", 1e3, "pressures", ("Largest move, mm", "Pressure, Pa")),
]


def _tables(options: dict[str, Any]) -> dict[str, Any]:
    """The options of a file, as a scene has them."""
    picture = {name: np.asarray(value).tolist() for name, value in options.items() if value is not None}
    make = {name: picture.pop(name) for name in ["perforate", "tabs", "thickness", "film"] if name in picture}
    if isinstance(make.get("perforate"), bool) and make.pop("perforate"):
        make["perforate"] = _core.PERFORATION
    return {"picture": picture, "make": make}


class Result:
    """The frames of a run, or the single frame of a model that was only read.

    Its attributes are the arrays of a `.npz` file, of which `names` lists those that it has. Each is worked
    out when it is first used. In a notebook it shows as a picture or an animation.

    It pickles with its arrays, summary and steps. To write files, such a copy first does its job again.
    """

    times: Reals
    positions: Reals
    triangles: Indices
    creases: Indices
    target_angles: Reals
    fold_angles: Reals
    surface_positions: Reals
    surface_triangles: Indices
    surface_heights: Reals
    stresses: Reals
    face_stresses: Reals
    surface_strains: Reals
    crease_moments: Reals
    utilisations: Reals
    support_reactions: Reals
    skin_positions: Reals
    skin_triangles: Indices
    skin_stresses: Reals
    node_positions: Reals
    node_rotations: Reals
    node_reactions: Reals
    beams: Indices
    beam_forces: Reals
    beam_axes: Reals
    beam_sections: Reals
    beam_stresses: Reals
    beam_diagrams: Reals
    joints: Indices
    joint_moves: Reals
    obstacle_moves: Reals
    obstacle_forces: Reals
    cord_tensions: Reals
    frequencies: Reals
    buckling_factors: Reals
    displacements: Reals
    forces: Reals
    pressures: Reals
    angles: Reals
    torques: Reals
    volumes: Reals
    jumps: Reals

    def __init__(self, results: _core.Results, job: "Callable[[], Result] | None" = None) -> None:
        self.__dict__.update(_results=results)
        self._job = job

    @cached_property
    def _results(self) -> _core.Results:
        """Those of a pickled copy, which has left the model behind."""
        if self._job is None:
            from ._errors import InputError

            raise InputError("this result was pickled without its model; save its files before you pickle it")
        return self._job()._results

    @cached_property
    def _text(self) -> str:
        return self._results.text()

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ["names", "summary", "steps", "_text", "_job", *self.names]
        }

    @cached_property
    def names(self) -> list[str]:
        """Those of its arrays."""
        return self._results.names()

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._results.summary()

    @cached_property
    def steps(self) -> dict[str, NDArray[Any]]:
        """The first columns of a `.csv`: energy, force and error by step. `pandas.DataFrame` takes it."""
        rows = self._results.steps()
        names = rows[0] if rows else {}
        return {
            name: np.array([np.nan if row[name] is None else row[name] for row in rows]) for name in names
        }

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NDArray[Any]:
            if name.startswith("_") or name not in self.names:
                known = "" if name.startswith("_") else f"; it has {', '.join(self.names)}"
                raise AttributeError(f"this result has no `{name}`{known}")
            self.__dict__[name] = self._results.array(name)
            return self.__dict__[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.names]

    def save(self, *paths: str | os.PathLike[str], **options: Any) -> None:
        """Writes files, each in the format that its extension names.

        Options are the keys of `[picture]` and `[make]`. It warns of panels that are too small to print.
        """
        for note in self._results.save(paths, _tables(options)):
            warnings.warn(note, stacklevel=2)

    def to_bytes(self, extension: str, **options: Any) -> bytes:
        """The content of such a file, such as `"png"` or `"glb"`."""
        return self._results.export(f"result.{extension.lstrip('.')}", _tables(options))

    def plot(self, axes: "Axes | None" = None, **style: Any) -> "Axes":
        """Plots a loading's curve, or else energy against time. Needs matplotlib."""
        if axes is None:
            try:
                from matplotlib import pyplot
            except ImportError as error:
                raise ImportError('plots need matplotlib: pip install "flexure[plot]"') from error
            axes = pyplot.gca()
        if "displacements" in self.names:
            travel, unit, load, labels = next(
                own for own in _CURVES if own[0] in self.names and own[2] in self.names
            )
            axes.plot(unit * getattr(self, travel), getattr(self, load), **style)
            axes.set(xlabel=labels[0], ylabel=labels[1])
        elif self.steps:
            for name in ["elastic", "kinetic", "gravity", "total"]:
                axes.plot(
                    self.steps["time"], self.steps[f"{name}_energy"], **{"label": name.title(), **style}
                )
            axes.set(xlabel="Time, s", ylabel="Energy, J")
            axes.legend()
        return axes

    def _repr_html_(self) -> str | None:
        if "_results" not in self.__dict__:
            return None
        kind = "gif" if len(self.times) > 2 else "png"
        content = base64.b64encode(self.to_bytes(kind, size=[560, 420])).decode()
        return f'<img src="data:image/{kind};base64,{content}" alt="The result">'

    def __repr__(self) -> str:
        return self._text
