"""Sweeps: locally, resumed, and on a cluster."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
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


PLEAT = "1 0 0 {0} 0\n1 {0} 0 {0} 9\n1 {0} 9 0 9\n1 0 9 0 0\n3 1 0 1 9\n"
FOLDING = {
    "sheet": {"miura": {"rows": 2, "columns": 2}},
    "fold": {"amount": 0.5, "steps": 2, "strain": 0.005},
}


def picture_of(scene):
    return flexure.run(scene).to_bytes("png", size=[64, 64])


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_worker_solves_and_its_result_comes_back():
    due, picture = flexure.run(FOLDING), picture_of(FOLDING)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        result = pool.submit(flexure.run, FOLDING).result(timeout=60)
        assert pool.submit(picture_of, FOLDING).result(timeout=60) == picture
        assert flexure.sweep(FOLDING, {"fold.amount": [0.5]}, executor=pool)[0]["error"] is None
    assert np.array_equal(result.positions, due.positions) and result.summary["faces"] == 4
    assert result.to_bytes("obj") == due.to_bytes("obj")


def test_a_picture_takes_arrays_and_either_spelling():
    result = flexure.run(FOLDING)
    picture = result.to_bytes("png", size=np.array([200, 200]), color="strain")
    assert picture == result.to_bytes("png", size=[200, 200], colour="strain")
    assert picture != result.to_bytes("png", size=[200, 200])
    with pytest.raises(flexure.InputError, match="length of 3"):
        result.to_bytes("png", view=np.ones(3))
    with pytest.raises(flexure.InputError, match="length of 4"):
        flexure.run(FOLDING | {"gravity": np.ones(4)})


def test_a_resumed_sweep_follows_its_files_and_its_measure(tmp_path):
    path, scene = tmp_path / "pleat.cp", {"sheet": {"file": "none.cp"}, "fold": {"amount": 0.5, "steps": 1}}

    def row(factor):
        def measure(result):
            return {"width": factor * np.ptp(result.positions[0, :, 0])}

        return flexure.sweep(scene, {"sheet.file": [path]}, measure, resume=tmp_path / "cases.sqlite")[0]

    assert "no such file" in row(1)["error"]
    path.write_text(PLEAT.format(3))
    assert row(1)["width"] == pytest.approx(0.05)
    path.write_text(PLEAT.format(6))
    assert [row(1)["width"], row(2)["width"]] == pytest.approx([0.1, 0.2])


def test_a_passing_error_is_not_kept_and_a_grids_files_travel(tmp_path):
    path, calls = tmp_path / "pleat.cp", []
    path.write_text(PLEAT.format(3))

    def measure(result):
        calls.append(result)
        if len(calls) == 1:
            raise MemoryError
        return {}

    class Remote(ThreadPoolExecutor):
        def submit(self, *arguments):
            path.rename(tmp_path / "away")
            future = super().submit(*arguments)
            future.result()
            (tmp_path / "away").rename(path)
            return future

    scene, grid = {"fold": {"amount": 0.5, "steps": 1}}, {"sheet.file": [path]}
    with Remote() as pool:
        rows = [
            flexure.sweep(scene, grid, measure, executor=pool, resume=tmp_path / "a.db") for _ in range(3)
        ]
    assert [own[0]["error"] for own in rows] == ["MemoryError()", None, None] and len(calls) == 2
