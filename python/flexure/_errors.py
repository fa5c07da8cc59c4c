"""What can go wrong. The messages are those of the command line."""

from typing import Any

from . import _core
from ._result import Result


class Error(Exception):
    """Any of Flexure's errors."""


class InputError(Error, ValueError):
    """A scene, a file or an argument cannot be used."""


class OutputError(Error, OSError):
    """An output could not be written. What was there before is untouched."""


class AnalysisError(Error, RuntimeError):
    """The analysis failed: it did not converge, or the model is a mechanism."""

    partial: Result | None = None
    """All that was solved before the failure."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args


def analysis_error(message: str, partial: _core.Results | None) -> AnalysisError:
    error = AnalysisError(message)
    error.partial = partial and Result(partial)
    return error
