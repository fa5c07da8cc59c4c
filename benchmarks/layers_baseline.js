// Prints the seconds that Rabbit Ear takes to order the layers of a flat-foldable FOLD pattern.
const fs = require("fs");
const ear = require("rabbit-ear");

const file = JSON.parse(fs.readFileSync(process.argv[2]));
// It gets whole panels, without the edges that cut them into triangles.
const isKept = (_, edge) => file.edges_assignment[edge] !== "F";
const size = Math.max(...file.vertices_coords.flat().map(Math.abs));
const graph = {
  vertices_coords: file.vertices_coords.map((point) => point.map((x) => x / size)),
  edges_vertices: file.edges_vertices.filter(isKept),
  edges_assignment: file.edges_assignment.filter(isKept),
};
ear.graph.populate(graph, true);

const begun = performance.now();
graph.vertices_coords = ear.graph.makeVerticesCoordsFlatFolded(graph, 0);
// With a finer tolerance it finds no order for a drawing in whole micrometres.
const orders = ear.layer.solver(graph, 1e-3).faceOrders();
const seconds = (performance.now() - begun) / 1e3;
if (!orders.length) throw new Error("it found no order");
console.log(seconds);
