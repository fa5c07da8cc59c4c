"""Sweeps: locally, resumed, and on a cluster."""

import pickle

import pandas
import pytest
import trimesh
from distributed import Client, LocalCluster

import flexure

GRID = {"load.0.force.2": [-1.0, -2.0], "frame.material.young": [1e8, 2e8, -1.0]}


@pytest.fixture
def scene(tmp_path):
    for name, content in trimesh.exchange.gltf.export_gltf(
        trimesh.creation.box([1, 0.1, 0.1]).scene()
    ).items():
        (tmp_path / name).write_bytes(content)
    tables = {
        "support": [{"side": "-x"}],
        "load": [{"side": "+x", "force": [0, 0, 0]}],
        "static": {"steps": 1},
    }
    return flexure.Scene({"skin": {"file": tmp_path / "model.gltf"}, **tables})


def test_each_case_is_a_row_and_a_failed_one_has_its_reason(scene):
    table = pandas.DataFrame(flexure.sweep(scene, GRID))
    good = table[table.error.isna()]
    compliances = good.largest_move * good["frame.material.young"] / -good["load.0.force.2"]
    assert len(good) == 4 and list(compliances) == pytest.approx([compliances.iloc[0]] * 4, rel=1e-3)
    assert "`young` must be positive" in table.error[2]


def test_an_interrupted_sweep_resumes(scene, tmp_path):
    calls, grid = [], {"load.0.force.2": range(1, 41)}

    def measure(result):
        calls.append(result)
        if len(calls) == 20:
            raise KeyboardInterrupt
        return {"force": result.forces[-1]}

    with pytest.raises(KeyboardInterrupt):
        flexure.sweep(scene, grid, measure, resume=tmp_path / "cases.sqlite")
    before = len(calls)
    rows = flexure.sweep(scene, grid, measure, resume=tmp_path / "cases.sqlite")
    assert [row["force"] for row in rows] == list(range(1, 41))
    assert len(calls) - before <= 30
    other = flexure.sweep(scene.replace({"skin.size": 2}), grid, resume=tmp_path / "cases.sqlite")
    assert all("largest_move" in row for row in other)


def test_a_cluster_needs_no_shared_disk(scene, tmp_path):
    due, carried = flexure.sweep(scene, GRID), pickle.loads(pickle.dumps(scene))
    for file in tmp_path.iterdir():
        file.unlink()
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        assert flexure.sweep(carried, GRID, executor=client.get_executor()) == due


def test_a_pressure_is_swept_and_plotted_as_one():
    film = {
        "sheet": {"miura": {"rows": 2, "columns": 2}, "refine": 1},
        "support": [{"side": side} for side in ["-x", "+x"]],
        "load": [{"pressure": 1.0}],
        "static": {"steps": 2},
    }
    rows = flexure.sweep(flexure.Scene(film), {"load.0.pressure": [3.0, 5.0]})
    assert [row["pressure"] for row in rows] == [3, 5] and "force" not in rows[0]
    assert flexure.run(film).plot().get_ylabel() == "Pressure, Pa"
