"""Each mesh reader and writer, against trimesh and meshio on the same file."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import meshio
import trimesh

import flexure
from harness import against, milliseconds, scratch, table, timed, written
from tubes import Tube, tube

# Each form's extension, and how trimesh is asked for it.
FORMS: dict[str, tuple[str, dict[str, str]]] = {
    "OBJ": ("obj", {}),
    "OFF": ("off", {}),
    "PLY": ("ply", {}),
    "PLY, text": ("ply", {"encoding": "ascii"}),
    "STL": ("stl", {}),
    "STL, text": ("stl", {"file_type": "stl_ascii"}),
    "GLB": ("glb", {}),
}


def compared(case: Tube, file: str, outputs: list[Path], peers: list[Callable[[], object]]) -> str:
    """Flexure's time, and the quicker peer's. All run in this process, on arrays that they keep."""
    scene = written({**case.boned(), "skin": {"file": file}})
    if outputs:
        ours = timed(partial(flexure.info(scene).save, *outputs), 5)
    else:
        parsed = flexure.Scene(scene)._parsed()
        ours = median(parsed.still().summary()["seconds"]["read"] for _ in range(5))
    return f"{milliseconds(ours)}; {against(min(timed(peer, 5) for peer in peers), ours)}"


def reading(form: str, case: Tube) -> str:
    extension, options = FORMS[form]
    path = scratch(f"read.{extension}")
    case.mesh.export(path, **options)
    peers: list[Callable[[], object]] = [
        partial(trimesh.load, path, process=False),
        partial(meshio.read, path),
    ]
    # meshio has no GLB, and fails on this text STL.
    return compared(case, path.name, [], peers[: 1 if form in ("GLB", "STL, text") else 2])


def writing(extension: str, case: Tube) -> str:
    """From a mesh in another format, so that all of it is written anew. Peers start from arrays too."""
    source, path = scratch("read.off" if extension == "ply" else "read.ply"), scratch(f"written.{extension}")
    points, faces = case.mesh.vertices, case.mesh.faces
    case.mesh.export(source)
    peers: list[Callable[[], object]] = [
        lambda: trimesh.Trimesh(points, faces, process=False).export(path),
        lambda: meshio.Mesh(points, {"triangle": faces.astype("int32")}).write(
            path, **({"binary": True} if extension == "stl" else {})
        ),
    ]
    return compared(case, source.name, [path], peers[: 1 if extension == "glb" else 2])


def main(quick: bool) -> None:
    logging.disable()
    cases = [tube(50, 20)] + ([] if quick else [tube(250, 100), tube(1000, 250)])
    header = ["Format", *(f"{len(case.mesh.vertices):,} vertices" for case in cases)]
    table("Reading a mesh", header, ([form, *(reading(form, case) for case in cases)] for form in FORMS))
    extensions = dict.fromkeys(extension for extension, _ in FORMS.values())
    table(
        "Writing a mesh",
        header,
        ([own.upper(), *(writing(own, case) for case in cases)] for own in extensions),
    )
