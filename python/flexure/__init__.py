"""Simulates things that fold and bend.

>>> import flexure
>>> result = flexure.fold("miura", amount=0.5)
>>> result.positions.shape
(21, 81, 3)

A scene is a dict with the keys of a scene file, or the path of one. Lengths are metres, masses kilograms,
times seconds and angles degrees.
"""

from ._core import VERSION as __version__
from ._core import Step
from ._errors import AnalysisError, Error, InputError, OutputError
from ._geometry import Mesh
from ._jobs import design, examples, fold, info, pattern, run, skeleton
from ._result import Result
from ._scene import Scene
from ._simulation import Simulation
from ._sweep import sweep

__all__ = [
    "AnalysisError",
    "Error",
    "InputError",
    "Mesh",
    "OutputError",
    "Result",
    "Scene",
    "Simulation",
    "Step",
    "__version__",
    "design",
    "examples",
    "fold",
    "info",
    "pattern",
    "run",
    "skeleton",
    "sweep",
]
