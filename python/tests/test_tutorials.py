"""The code in the manual's Python pages runs as it is printed."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")


def code_of(heading):
    section = PAGE.split(f"# {heading}\n")[1].split("\n#")[0]
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", section, re.DOTALL)), names)
    return names


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_first_steps():
    assert code_of("First steps")["result"].positions.shape[0] == 21


def test_stepping():
    assert code_of("Stepping")["simulation"].time == pytest.approx(1.0)


def test_a_tubes_stiffness():
    table = code_of("A tube's stiffness against its geometry")["table"]
    assert table.error.isna().all() and (table.stiffness > 0).all()


def test_fitting_a_crease():
    assert code_of("Fitting crease stiffness to a force curve")["fitted"] == pytest.approx(0.03, rel=0.03)


def test_posing_a_mesh():
    assert code_of("Posing a mesh")["posed"].bounds[1, 0] > 0.3
