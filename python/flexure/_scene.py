"""Scenes, from files and from dicts."""

import copy
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._errors import InputError
from ._geometry import as_mesh

PathLike: TypeAlias = str | os.PathLike[str]
SceneLike: TypeAlias = "Scene | Mapping[str, Any] | PathLike"

_DEEPEST = 32


class Scene:
    """A model, what acts on it, and the analysis to run.

    It is made from a dict with the keys of a scene file, from the path of such a file, or from the name of an
    example. In a dict, arrays stand for lists, and a `Mesh` or a trimesh for a `file` or a `surface`, or for
    the whole table that would name a file. A scene pickles together with the geometry that it names.

    >>> stiffer = Scene("drape").replace({"sheet.springs.stretch": 400})
    """

    def __init__(self, scene: SceneLike) -> None:
        self._text: str | None = None
        self._path: Path | None = None
        self._files: dict[str, bytes] = {}
        self._tables: dict[str, Any]
        if isinstance(scene, Scene):
            self.__dict__.update(scene.__dict__)
        elif isinstance(scene, Mapping):
            self._tables = self._plain(scene)
        elif isinstance(scene, str | os.PathLike):
            examples = {name: text for name, _, text in _core.examples()}
            self._path = None if scene in examples and not Path(scene).is_file() else Path(scene).absolute()
            self._text = _core.read_text(self._path) if self._path else examples[str(scene)]
            self._tables = _core.from_toml(self._text, self._path)
        else:
            raise InputError(f"a scene is a dict or a path, not {type(scene).__name__}")

    def _plain(self, value: Any, key: str = "", depth: int = 0) -> Any:
        """The value as TOML has it. Its meshes go to the scene's files."""
        if depth > _DEEPEST:
            raise InputError(f"`{key}` is nested more than {_DEEPEST} deep")
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Mapping):
            return {
                name: self._plain(item, name, depth + 1) for name, item in value.items() if item is not None
            }
        if isinstance(value, list | tuple | range):
            return [self._plain(item, key, depth + 1) for item in value]
        mesh = as_mesh(value)
        if mesh is None:
            raise InputError(f"`{key}` cannot be a {type(value).__name__}")
        self._files = {**self._files, mesh._name: mesh._content}
        return mesh._name if key in ("file", "surface") else {"file": mesh._name}

    def to_dict(self) -> dict[str, Any]:
        """A copy of its tables."""
        return copy.deepcopy(self._tables)

    def to_toml(self) -> str:
        """Its text, as a scene file."""
        return _core.to_toml(self._tables) if self._text is None else self._text

    def replace(self, changes: Mapping[str, Any]) -> "Scene":
        """A copy with some values changed. Keys are paths such as `load.0.force`, and `None` removes one."""
        scene = Scene(self)
        scene._tables, scene._text = self.to_dict(), None
        for key, value in changes.items():
            *way, last = [int(step) if step.isdigit() else step for step in key.split(".")]
            try:
                table: Any = scene._tables
                for step in way:
                    if step == "material" and isinstance(table.get(step), str):
                        table[step] = {"preset": table[step]}
                    is_listed = isinstance(table, list)
                    table = table[step] if is_listed else table.setdefault(step, {})
                table[last] = None if value is None else scene._plain(value, str(last))
                if value is None:
                    del table[last]
            except (AttributeError, IndexError, TypeError):
                raise InputError(f"the scene has no place for `{key}`") from None
        return scene

    def _parsed(self) -> _core.Scene:
        return _core.Scene(self.to_toml(), self._path, self._files)

    def _packed(self, read: Callable[[Path], bytes] = Path.read_bytes) -> "Scene":
        """A copy that needs no disk."""
        scene = Scene(self)
        for name, path in self._parsed().named_files():
            if name not in self._files and path.is_file():
                buffers = {
                    str(Path(name).parent / own): Path(path.parent / own) for own in _core.buffers_of(path)
                }
                scene._files = scene._files | {
                    key: read(file) for key, file in {name: path, **buffers}.items()
                }
        return scene

    def __getstate__(self) -> dict[str, Any]:
        try:
            return self._packed().__dict__
        except InputError:
            # It will say what is wrong with it when it is run.
            return self.__dict__

    def __repr__(self) -> str:
        return f"flexure.Scene({self._tables!r})"
