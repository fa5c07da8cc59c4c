"""The package against the command line, and against careless input."""

import base64
import doctest
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import trimesh

import flexure

SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]), np.array([[0, 1, 2], [0, 2, 3]])
BENT = {"support": [{"side": "-x"}], "load": [{"side": "+x", "force": [0, 0, -3]}], "static": {"steps": 2}}
# A round cantilever with no Poisson's effect bends by L³ / 3EI, and shears by 7L / 3EA (Cowper).
ROD = {"section": {"circle": 0.1}, "material": {"young": 1e6, "poisson": 0}}
COMPLIANCE = (4 / 0.1**4 + 7 / 0.1**2) / (3e6 * np.pi)
ENDLESS = {
    "sheet": {"miura": {"rows": 30, "columns": 30, "angle": 20}},
    "gravity": [0, 0, -9],
    "support": [{"side": "-x"}],
    "dynamic": {"steps": 10**6},
}


def command(*words):
    program = os.environ.get("FLEXURE", str(Path(sys.executable).with_name("flexure")))
    return subprocess.run([program, *map(str, words)], capture_output=True, text=True)


def assert_same(result, path):
    arrays = np.load(path)
    assert sorted(result.names) == sorted(arrays)
    for name in arrays:
        np.testing.assert_array_equal(getattr(result, name), arrays[name])


def test_it_folds_as_the_command_does(tmp_path):
    flexure.pattern("waterbomb", rows=2, columns=3).save(tmp_path / "纸 1.svg")
    done = command("fold", tmp_path / "纸 1.svg", "--amount", 0.4, "-o", tmp_path / "own.npz", "--json")
    result = flexure.fold(tmp_path / "纸 1.svg", amount=0.4)
    assert_same(result, tmp_path / "own.npz")
    assert result.summary["progress"] == json.loads(done.stdout)["progress"]


def test_it_deforms_a_mesh_as_the_command_does(tmp_path):
    mesh = trimesh.creation.box([1, 0.1, 0.1]).subdivide().subdivide()
    flexure.skeleton(mesh).save(tmp_path / "bar.ply")
    (tmp_path / "bar.toml").write_text(flexure.Scene({"skin": {"file": "bar.ply"}, **BENT}).to_toml())
    assert command("run", tmp_path / "bar.toml", "-o", tmp_path / "own.npz").returncode == 0
    assert_same(flexure.run(tmp_path / "bar.toml"), tmp_path / "own.npz")
    assert_same(flexure.run({"skin": mesh, **BENT}), tmp_path / "own.npz")


@pytest.mark.parametrize("dtype", ["u1", ">i4", "i8", "f2", "f4", ">f8"])
def test_any_dtype_and_layout_will_do(dtype):
    vertices, faces = (np.asfortranarray(np.repeat(array, 2, axis=0).astype(dtype))[::2] for array in SQUARE)
    mesh = flexure.Mesh(vertices, faces, creases=np.array([[0, 2]], dtype), angles=np.array([90], dtype))
    assert flexure.fold(mesh, np.float32(0.5)).fold_angles[-1] == pytest.approx([45], abs=1e-3)


def test_a_frame_from_arrays_bends_as_a_cantilever():
    frame = {
        "nodes": np.linspace([0, 0, 0], [1, 0, 0], 3, dtype="f4"),
        "beams": np.array([[0, 1], [1, 2]], "u2"),
        **ROD,
    }
    tip = flexure.run({"frame": frame, **BENT}).node_positions[-1, -1]
    assert tip[2] == pytest.approx(-3 * COMPLIANCE, rel=1e-3)


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: flexure.Mesh(np.zeros(6), SQUARE[1]), "shape"),
        (lambda: flexure.Mesh(SQUARE[0] * np.nan, SQUARE[1]), "NaN"),
        (lambda: flexure.Mesh(SQUARE[0], SQUARE[1] - 0.5), "whole"),
        (lambda: flexure.Mesh(SQUARE[0], [[0, 1, 2], [0, 1]]), "different lengths"),
        (lambda: flexure.fold(flexure.Mesh(SQUARE[0], SQUARE[1] + 5)), "vertex 5"),
        (lambda: flexure.fold("miura", float("nan")), "amount"),
        (lambda: flexure.fold("missing.svg"), "no such file"),
        (lambda: flexure.run({"shet": {}}), "did you mean `sheet`"),
        (lambda: flexure.run({"sheet": {"size": object()}}), "size"),
        (lambda: flexure.run({"gravity": np.zeros((2, 2))}), "line"),
        (lambda: flexure.run({1: 2}), "scene"),
        (lambda: flexure.run(3), "dict"),
        (lambda: flexure.Scene("bar").replace({"load.7.force": 1}), "load.7"),
        (lambda: flexure.pattern("miura").to_bytes("png", size=[1, 1]), "size"),
    ],
)
def test_bad_input_names_its_cause(job, cause):
    with pytest.raises(flexure.InputError, match=cause):
        job()


def test_errors_have_the_commands_message_and_their_own_types(tmp_path):
    (tmp_path / "loose.toml").write_text("sheet.miura = {}\ngravity = [0, 0, -1]\n[static]")
    with pytest.raises(flexure.AnalysisError) as raised:
        flexure.run(tmp_path / "loose.toml")
    assert str(raised.value) in command("run", tmp_path / "loose.toml").stderr
    assert len(raised.value.partial.times) == 1
    assert pickle.loads(pickle.dumps(raised.value)).args == raised.value.args
    with pytest.raises(flexure.OutputError):
        flexure.pattern("miura").save(tmp_path / "missing" / "own.obj")


def test_a_simulation_follows_what_is_set():
    scene = {
        "frame": {"nodes": [[0, 0, 0], [1, 0, 0]], "beams": [[0, 1]], **ROD},
        **BENT,
    }
    simulation = flexure.Simulation(scene, frames=True)
    for force in [-1, 2, 0.5, 0.25]:
        simulation.set("load.0.force", [0, 0, force])
        simulation.step()
        assert simulation.positions[1, 2] == pytest.approx(force * COMPLIANCE, rel=1e-3)
    simulation.set("support.0.move", np.array([0, 1, 0]))
    assert simulation.step().step == 5
    assert simulation.positions[:, 1] == pytest.approx(1)
    for key, value in [("load.1.force", [0, 0, 0]), ("load.0.force", [1, 2]), ("load.0.force", [np.nan] * 3)]:
        with pytest.raises(flexure.InputError, match=key):
            simulation.set(key, value)
    assert len(simulation.finish().times) == 6


def test_a_crease_target_can_be_set():
    simulation = flexure.Simulation({"sheet": flexure.Mesh(*SQUARE, [[0, 2]], [-120]), "fold": {"amount": 0}})
    for amount in [0.5, 0.25]:
        simulation.set("fold.amount", amount)
        simulation.step()
    assert simulation.finish().fold_angles[-1] == pytest.approx([-30], abs=1e-3)


def test_other_threads_run_meanwhile_and_ctrl_c_stops_a_run(capsys):
    # A shell starts its background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1.0, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        flexure.run(ENDLESS, frames=False, progress=True)
    assert "/1000000" in capsys.readouterr().err


def test_a_result_shows_and_plots():
    result = flexure.run("miura")
    assert base64.b64decode(result._repr_html_().split(",")[1].split('"')[0]).startswith(b"GIF89a")
    assert "converged" in repr(result)
    np.testing.assert_array_equal(result.plot().lines[0].get_ydata(), result.steps["force"])
    assert result.positions is result.positions and not result.positions.flags.owndata


@pytest.mark.parametrize("name", ["flexure", "flexure._geometry", "flexure._scene", "flexure._simulation"])
def test_the_docstrings_hold(name):
    outcome = doctest.testmod(sys.modules[name])
    assert outcome.attempted and not outcome.failed


def test_states_are_counted_and_chosen(tmp_path):
    lines = "<rect width='10' height='10' stroke='black'/><path d='M3 0V10M7 0V10' stroke='blue'/>"
    (tmp_path / "letter.svg").write_text(f"<svg viewBox='0 0 10 10'>{lines}</svg>")
    assert flexure.info(tmp_path / "letter.svg", states=True).summary["states"] == "2"
    first, second = (flexure.fold(tmp_path / "letter.svg", steps=1, state=state) for state in (1, 2))
    assert second.summary["arrived"] and second.summary["state"] == 2
    assert first.to_bytes("stl") != second.to_bytes("stl")


def test_a_design_takes_a_trimesh_and_folds_onto_it(tmp_path):
    x, y = (own.ravel() for own in np.meshgrid(*[np.linspace(-0.1, 0.1, 21)] * 2))
    corners = np.array([i for i in range(20 * 21) if i % 21 < 20])[:, None]
    faces = np.concatenate([corners + [0, 1, 22], corners + [0, 22, 21]])
    surface = trimesh.Trimesh(np.stack([x, y, 3 * x * y], axis=1), faces)
    result = pickle.loads(pickle.dumps(flexure.design("waterbomb", surface, rows=6, depth=0.012)))
    flat, fitted = result.positions[[0, -1]]
    ridges = fitted[abs(result.surface_heights) < 0.002]
    assert np.ptp(flat[:, 2]) == 0 and len(ridges) > len(fitted) / 2
    assert ridges[:, 2] == pytest.approx(3 * ridges[:, 0] * ridges[:, 1], abs=3e-4)
    assert result.fold_angles[-1] == pytest.approx(result.target_angles)
    assert len(result.to_bytes("svg", perforate=True)) > 3 * len(result.to_bytes("svg", perforate=False))
    with pytest.warns(UserWarning, match="too small"):
        result.save(tmp_path / "a.print.stl", thickness=0.02)
    result.save(tmp_path / "a.print.stl", tmp_path / "a.fold")
    assert trimesh.load(tmp_path / "a.print.stl").is_volume
    assert len(flexure.info(tmp_path / "a.fold", motions=True).times) > 5
