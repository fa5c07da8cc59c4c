"""Solids cut from a bent grid of cells, and their answers by scikit-fem's quadratic tetrahedra."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import skfem
from scipy import sparse
from scipy.interpolate import RegularGridInterpolator
from scipy.sparse import linalg
from skfem.models.elasticity import lame_parameters, linear_elasticity

YOUNG, POISSON, DENSITY = 1e6, 0.3, 1000.0


@dataclass
class Solid:
    """Clamped on its lowest face along the axis `root`, and loaded along z on its face at the highest x."""

    place: Callable[..., tuple[np.ndarray, ...]]  # from the unit cube
    counts: tuple[int, int, int]
    keeps: Callable[..., np.ndarray] = lambda u, v, w: u > 0
    root: int = 0

    def kept(self) -> np.ndarray:
        counts = np.array(self.counts)
        return self.keeps(*(np.indices(counts.tolist()) + 0.5) / counts[:, None, None, None])

    def surface(self) -> tuple[np.ndarray, np.ndarray]:
        counts = np.array(self.counts)
        inside, quads = np.pad(self.kept(), 1), []
        for axis in range(3):
            a, b, c = np.roll(np.eye(3, dtype=int), -axis, axis=0)
            for cell in np.argwhere(inside != np.roll(inside, -1, axis)):
                corners = cell - 1 + a + np.array([0 * a, b, b + c, c])
                quads.append(corners if inside[tuple(cell)] else corners[::-1])
        nodes, index = np.unique(np.concatenate(quads), axis=0, return_inverse=True)
        triangles = index.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        return np.column_stack(self.place(*(nodes / counts).T)), triangles

    def reference(self, counts: tuple[int, ...]) -> tuple[float, float]:
        """The loaded face's mean move for each newton, and the first frequency."""
        cube = skfem.MeshTet.init_tensor(*(np.linspace(0, 1, n + 1) for n in counts))
        cells = (cube.p[:, cube.t].mean(axis=1).T * self.counts).astype(int)
        cube = cube.remove_elements(np.flatnonzero(~self.kept()[tuple(cells.T)]))
        # The grid is placed between the surface's own nodes, so that both have one shape.
        mesh = skfem.MeshTet(np.ascontiguousarray(self.between_nodes(cube.p.T).T), cube.t)
        basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTetP2()), intorder=2)
        stiffness = linear_elasticity(*lame_parameters(YOUNG, POISSON)).assemble(basis)
        scalar = skfem.Basis(mesh, skfem.ElementTetP2(), intorder=4)
        mass = sparse.kron(skfem.BilinearForm(lambda u, v, _: DENSITY * u * v).assemble(scalar), np.eye(3))
        tip = mesh.facets_satisfying(lambda x: x[0] > mesh.p[0].max() - 1e-9, boundaries_only=True)
        face = skfem.FacetBasis(mesh, basis.elem, facets=tip)
        free = np.flatnonzero(basis.doflocs[self.root] > mesh.p[self.root].min() + 1e-9)
        load = skfem.LinearForm(lambda v, _: v[2] / face.dx.sum()).assemble(face)[free]
        stiffness, mass = (matrix.tocsr()[free][:, free].tocsc() for matrix in (stiffness, mass))
        factor = linalg.splu(stiffness, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        inverse = linalg.LinearOperator(stiffness.shape, factor.solve)
        lowest = linalg.eigsh(stiffness, 1, mass, sigma=0, OPinv=inverse)[0][0]
        return float(load @ factor.solve(load)), float(np.sqrt(lowest) / (2 * np.pi))

    def between_nodes(self, points: np.ndarray) -> np.ndarray:
        axes = [np.linspace(0, 1, n + 1) for n in self.counts]
        nodes = np.stack(self.place(*np.meshgrid(*axes, indexing="ij")), axis=-1)
        return np.asarray(RegularGridInterpolator(axes, nodes)(points))


def box(x: float, y: float, z: float) -> Callable[..., tuple[np.ndarray, ...]]:
    return lambda u, v, w: (u * x, (v - 0.5) * y, (w - 0.5) * z)


def steps(share: np.ndarray, *places: float) -> np.ndarray:
    return np.asarray(np.interp(share, np.linspace(0, 1, len(places)), places))


def notched(u: np.ndarray, v: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, ...]:
    depth = 0.012 - 2 * np.sqrt(np.maximum(0, 0.005**2 - (0.1 * u - 0.03) ** 2))
    return 0.1 * u, 0.01 * (v - 0.5), np.minimum(0.01, depth) * (w - 0.5)


SOLIDS = {
    "bar": Solid(box(0.4, 0.03, 0.02), (30, 3, 2)),
    "taper": Solid(lambda u, v, w: box(0.4, 0.06 - 0.04 * u, 0.06 - 0.04 * u)(u, v, w), (24, 3, 3)),
    "ruler": Solid(box(0.2, 0.03, 0.003), (40, 6, 1)),
    "block": Solid(box(0.15, 0.1, 0.1), (8, 5, 5)),
    "notch": Solid(notched, (100, 2, 2)),
    "bracket": Solid(box(0.1, 0.04, 0.1), (20, 3, 20), lambda u, v, w: (u < 0.1) | (w > 0.9), root=2),
    "i-beam": Solid(
        lambda u, v, w: (0.6 * u, steps(v, -0.02, -0.002, 0.002, 0.02), steps(w, -0.03, -0.026, 0.026, 0.03)),
        (40, 3, 3),
        lambda u, v, w: (abs(v - 0.5) < 0.1) | (abs(w - 0.5) > 0.2),
    ),
    "parallelogram": Solid(
        lambda u, v, w: (0.08 * u, 0.01 * v, steps(w, 0, 0.001, 0.008, 0.015, 0.022, 0.029, 0.03)),
        (32, 3, 6),
        lambda u, v, w: (abs(u - 0.5) > 0.375) | (abs(w - 0.5) > 0.33),
    ),
}
