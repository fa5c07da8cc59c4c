"""Running a scene over a grid of parameters."""

import hashlib
import itertools
import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path
from threading import Event
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._errors import AnalysisError, Error, InputError
from ._fingerprint import fingerprint
from ._progress import Progress
from ._result import Result
from ._scene import PathLike, Scene, SceneLike

Row: TypeAlias = dict[str, Any]
Measure: TypeAlias = Callable[[Result], Mapping[str, Any]]


def _usual(result: Result) -> Row:
    names = [
        "largest_move",
        "largest_strain",
        "largest_stress",
        "mesh_error",
        "progress",
        "frequencies",
        "buckling_factors",
    ]
    row = {name: result.summary[name] for name in names if name in result.summary}
    loads = [load for load in ["force", "torque", "pressure"] if f"{load}s" in result.names]
    return row | {load: getattr(result, f"{load}s")[-1] for load in loads}


class _Abandoned(BaseException):
    """The sweep was interrupted, so its cases on other threads stop too."""


def _case(scene: Scene, measure: Measure | None, is_alone: bool, abandoned: Event | None) -> tuple[str, bool]:
    """Its row as JSON, and whether that is final: a missing file or a full disk may not happen again."""

    def watch(done: int, total: int) -> None:
        if abandoned and abandoned.is_set():
            raise _Abandoned

    try:
        result = Result(scene._parsed().run(measure is not None, is_alone, watch))
        row = {**(measure or _usual)(result), "error": None}
        return json.dumps(row, default=lambda value: np.asarray(value).tolist()), True
    except Exception as error:
        row = {"error": str(error) if isinstance(error, Error) else repr(error)}
        return json.dumps(row), isinstance(error, AnalysisError)


def _variants(base: Scene, cases: list[Row], measure: Measure | None) -> list[tuple[str, Scene]]:
    """Each case's scene with its files, and a key that changes with anything that its row depends on."""
    read, digest = cache(Path.read_bytes), cache(lambda content: hashlib.sha256(content).hexdigest())
    common, variants = [_core.VERSION, digest(fingerprint(measure).encode())], []
    for case in cases:
        scene = base.replace(case)
        # A scene that cannot be read says so in its row.
        with suppress(InputError):
            scene = scene._packed(read)
        files = sorted((name, digest(content)) for name, content in scene._files.items())
        variants.append(
            (hashlib.sha256(json.dumps([common, files, scene.to_toml()]).encode()).hexdigest(), scene)
        )
    return variants


def sweep(
    scene: SceneLike,
    grid: Mapping[str, Iterable[Any]],
    measure: Measure | None = None,
    *,
    executor: Executor | None = None,
    resume: PathLike | None = None,
    progress: bool | None = None,
) -> list[Row]:
    """Runs a scene for every combination of some values, and gives rows that `pandas.DataFrame` takes.

    The keys of `grid` are paths such as `sheet.miura.acute`. A row holds those values, what `measure` gives
    for the case's result, and `error`: `None`, or why the case failed. By default it measures the largest
    move and strain, and any last force, pressure or frequencies.

    Cases run on all local cores, or on any `executor`, such as a Dask client's `get_executor()`. With
    `resume`, each finished case goes to that SQLite file at once, and is not run again for the same scene,
    files and `measure`. A case that failed is run again, unless its analysis did.
    """
    base = Scene(scene)._packed()
    if any(isinstance(values, str) or not isinstance(values, Iterable) for values in grid.values()):
        raise InputError("each key of `grid` needs a list of values")
    cases = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    variants = _variants(base, cases, measure)

    with ExitStack() as stack:
        try:
            store = stack.enter_context(closing(sqlite3.connect(resume or ":memory:", isolation_level=None)))
            store.execute("create table if not exists cases (key text primary key, row text)")
        except sqlite3.Error as error:
            raise InputError(f"{resume}: {error}") from None
        rows = dict(store.execute("select key, row from cases"))
        bar, abandoned = stack.enter_context(Progress(progress, "case")), None if executor else Event()
        # The solver does not hold the interpreter, so threads are enough.
        pool = executor or stack.enter_context(ThreadPoolExecutor(_core.threads()))
        waiting = {key: own for key, own in variants if key not in rows}
        # With a case for every core, one thread each is quicker than sharing them all.
        is_alone = len(waiting) >= _core.threads()
        futures = {pool.submit(_case, own, measure, is_alone, abandoned): key for key, own in waiting.items()}
        try:
            for done, future in enumerate(as_completed(futures), 1):
                key = futures[future]
                if lost := future.exception():
                    if not isinstance(lost, Exception):
                        raise lost
                    # The executor failed, and not the case, so the next sweep tries it again.
                    rows[key] = json.dumps({"error": repr(lost)})
                else:
                    rows[key], is_final = future.result()
                    if is_final:
                        store.execute("insert or replace into cases values (?, ?)", (key, rows[key]))
                bar(done, len(futures))
        finally:
            for future in futures:
                future.cancel()
            if abandoned:
                abandoned.set()
    return [case | json.loads(rows[key]) for case, (key, _) in zip(cases, variants, strict=True)]
