"""Geometry from arrays. It becomes a file in memory, so that it is read and checked like any other."""

import hashlib
import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError


def _table(name: str, given: ArrayLike, widths: range, is_index: bool = False) -> NDArray[Any]:
    try:
        array = np.asarray(given)
    except ValueError:
        raise InputError(f"`{name}` has rows of different lengths") from None
    if array.dtype.kind not in "iuf":
        raise InputError(f"`{name}` must hold real numbers, not {array.dtype}")
    if array.ndim != 2 or array.shape[1] not in widths:
        wanted = " or ".join(f"(n, {width})" for width in widths[:2])
        raise InputError(f"`{name}` must have a shape such as {wanted}, not {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"row {np.argwhere(~np.isfinite(array))[0, 0]} of `{name}` is NaN or infinite")
    if is_index and ((array < 0) | (array >= np.float64(2**32)) | (array != np.floor(array))).any():
        raise InputError(f"`{name}` must hold whole numbers from 0 up")
    return array.astype("<u4" if is_index else "<f8")


class Mesh:
    """Vertices and faces in metres, to stand wherever a scene names a file.

    `vertices` is n × 3, or n × 2 for a flat pattern, and `faces` is m × 3 or wider. For a sheet, `creases` is
    k × 2 vertices, with the full fold of each in `angles`: positive degrees for a valley, and NaN for a free
    hinge. Any dtype and layout will do, and the arrays are copied.

    >>> square = Mesh([[0, 0], [1, 0], [1, 1], [0, 1]], [[0, 1, 2], [0, 2, 3]], creases=[[0, 2]], angles=[90])
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        creases: ArrayLike | None = None,
        angles: ArrayLike | None = None,
    ) -> None:
        points = _table("vertices", vertices, range(2, 4))
        points = np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
        corners = _table("faces", faces, range(3, 256), is_index=True)
        if creases is None and angles is None:
            extension, self._content = "ply", _ply(points, corners)
        elif creases is None or angles is None:
            raise InputError("`creases` and `angles` go together; give both")
        else:
            extension, self._content = "fold", _fold(points, corners, creases, angles)
        self._name = f"mesh-{hashlib.sha256(self._content).hexdigest()[:12]}.{extension}"

    def __repr__(self) -> str:
        return f"<flexure.Mesh {self._name}>"


def _ply(points: NDArray[Any], corners: NDArray[Any]) -> bytes:
    header = [
        "ply\nformat binary_little_endian 1.0",
        f"element vertex {len(points)}\nproperty double x\nproperty double y\nproperty double z",
        f"element face {len(corners)}\nproperty list uchar uint vertex_indices\nend_header\n",
    ]
    faces = np.empty(len(corners), [("count", "u1"), ("corners", "<u4", corners.shape[1:])])
    faces["count"], faces["corners"] = corners.shape[1], corners
    return "\n".join(header).encode() + points.tobytes() + faces.tobytes()


def _fold(points: NDArray[Any], corners: NDArray[Any], creases: ArrayLike, angles: ArrayLike) -> bytes:
    edges, degrees = _table("creases", creases, range(2, 3), is_index=True), np.asarray(angles)
    if degrees.dtype.kind not in "iuf" or degrees.shape != (len(edges),) or (np.abs(degrees) > 180).any():
        raise InputError(f"`angles` must hold {len(edges)} numbers from −180 to 180, one for each crease")
    letters = np.select([degrees > 0, degrees < 0, degrees == 0], ["V", "M", "F"], "U")
    document = {
        "frame_unit": "m",
        "vertices_coords": points.tolist(),
        "faces_vertices": corners.tolist(),
        "edges_vertices": edges.tolist(),
        "edges_assignment": letters.tolist(),
        "edges_foldAngle": np.nan_to_num(degrees).tolist(),
    }
    return json.dumps(document).encode()


def as_mesh(value: Any) -> Mesh | None:
    """A mesh of ours, or of any library whose meshes have `vertices` and `faces`, as trimesh's do."""
    if isinstance(value, Mesh):
        return value
    return (
        Mesh(value.vertices, value.faces) if hasattr(value, "vertices") and hasattr(value, "faces") else None
    )
