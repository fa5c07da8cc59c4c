"""Stepping a scene from a loop."""

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import InputError
from ._result import Reals, Result
from ._scene import Scene, SceneLike


class Simulation:
    """A scene, set up once, to step and to steer. With `frames`, its result keeps every step's.

    >>> simulation = Simulation({"sheet": {"miura": {}}, "fold": {"amount": 0}})
    >>> for amount in (0.1, 0.2, 0.1):
    ...     simulation.set("fold.amount", amount)
    ...     step = simulation.step()
    """

    def __init__(self, scene: SceneLike, *, frames: bool = False) -> None:
        self._stepper = Scene(scene)._parsed().start(frames)

    def step(self) -> _core.Step:
        """Advances by one step, and beyond the scene's last if need be. After an `AnalysisError`, the state
        is the last that converged."""
        step = self._stepper.step()
        if step is None:
            raise InputError("the scene has no more steps")
        return step

    def set(self, key: str, value: ArrayLike) -> None:
        """Makes a value reach `value` by the end of the next step, and stay there.

        The key is as in the scene: `load.0.force`, `support.1.move`, `fold.amount`, `crease.0.amount`,
        `obstacle.0.move`, `cord.0.pull` and so on. All but a `move` must have a value there to start with.
        """
        try:
            numbers = np.asarray(value, float).ravel().tolist()
        except (TypeError, ValueError):
            raise InputError(f"cannot set `{key}`: give one number or three") from None
        self._stepper.set(key, numbers)

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return self._stepper.time()

    @property
    def is_finished(self) -> bool:
        """Whether it has taken all the steps that the scene asks for."""
        return self._stepper.is_finished()

    @property
    def positions(self) -> Reals:
        """Where a sheet's vertices are now, or else a frame's nodes."""
        return self._stepper.positions()

    @property
    def velocities(self) -> Reals:
        """How fast those move."""
        return self._stepper.velocities()

    @property
    def mesh_positions(self) -> Reals:
        """Where the vertices of the sheet or the skin are now."""
        return self._stepper.mesh()

    def finish(self) -> Result:
        """Ends it, and gives what it has done."""
        return Result(self._stepper.finish())
