"""Telling whether a function is still the one that it was, in any session."""

import dis
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

_MUTATORS = {"append", "add", "extend", "insert", "update", "setdefault", "pop", "STORE_SUBSCR"}


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _used(function: FunctionType) -> dict[str, Any]:
    """What it reads from outside, but for what it changes itself, such as a log of calls."""
    steps = [step for code in _codes(function.__code__) for step in dis.get_instructions(code)]
    names = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        used[name] = cell.cell_contents
    stored = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    mutates = any({step.opname, str(step.argval)} & _MUTATORS for step in steps)
    return {
        name: value
        for name, value in used.items()
        if name not in stored and not (mutates and isinstance(value, list | dict | set))
    }


def fingerprint(value: Any) -> str:
    """A function's code, with the values that it uses and the functions of its own module that it calls."""
    seen: dict[int, Any] = {}

    def of(value: Any, home: str | None) -> Any:
        if isinstance(value, bool | int | float | complex | str | bytes | np.generic | PurePath | None):
            return repr(value)
        if isinstance(value, np.ndarray):
            return value.tolist()
        if isinstance(value, set | frozenset):
            return sorted(repr(of(item, home)) for item in value)
        if isinstance(value, tuple):
            return [of(item, home) for item in value]
        if isinstance(value, CodeType):
            return [value.co_code, value.co_names, of(value.co_consts, home)]
        if id(value) in seen:
            return "again"
        seen[id(value)] = value
        if isinstance(value, list):
            return of(tuple(value), home)
        if isinstance(value, dict):
            return [(str(key), of(value[key], home)) for key in sorted(value, key=str)]
        if isinstance(value, partial):
            return of((value.func, value.args, value.keywords), home)
        if isinstance(value, MethodType):
            return of((value.__func__, getattr(value.__self__, "__dict__", None)), home)
        if isinstance(value, FunctionType) and home in (None, value.__module__):
            parts = value.__code__, value.__defaults__, value.__kwdefaults__, _used(value)
            return of(parts, value.__module__)
        if home is None and callable(value) and isinstance(value.__call__, MethodType):
            return of(value.__call__, home)
        return getattr(value, "__name__", type(value).__name__)

    return repr(of(value, None))
