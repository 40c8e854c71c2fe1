// The page's reading of graphs, against the engine's.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  addCopies,
  connect,
  deleteNode,
  disconnect,
  inTurn,
  refusal,
  renameNode,
} from "../src/graph/edits";
import type { Edit } from "../src/graph/edits";
import type { Json } from "../src/graph/json";
import { allLinks, findOutput, readGraph, type Socket } from "../src/graph/model";
import type { Param } from "../src/graph/operators";
import { defaultOf, INTERPOLATIONS, valueAt, type Key } from "../src/graph/params";
import { NODE_WIDTH, nodeHeight, placeNodes } from "../src/nodes/layout";
import { faceIndices, ribbonsOf } from "../src/viewport/topology";
import { catalogue, dumpPoints, mane, scratchFolder } from "./support/mane";

const CATALOGUE = catalogue();
const DEMO = readFileSync("../tests/release/0.1.0/graphs/demo.json", "utf8");
const demo = readGraph(DEMO, CATALOGUE);

function socket(written: string): Socket {
  return findOutput(demo.nodes, written) ?? assert.fail(written);
}

function sourcesAfter(edit: Edit, node: string): string[] | undefined {
  const graph = readGraph(edit(DEMO, demo), CATALOGUE);
  return graph.nodes.get(node)?.links.map(({ from }) => from.node);
}

function paramOf(op: string, name: string): Param {
  const params = CATALOGUE.operators.find((each) => each.name === op)?.params;
  return params?.find((param) => param.name === name) ?? assert.fail(name);
}

test("links are refused for their type, for a type that flows on, and for cycles", () => {
  const why = (from: string, to: string) => refusal(demo, socket(from), socket(to));
  assert.equal(why("breeze", "sim.collision_meshes"), "sim.collision_meshes takes mesh, not wind");
  assert.match(why("style", "turn.geometry") ?? "", /takes mesh, not curves/);
  assert.match(why("hair", "frizz.hair") ?? "", /cycle/);
  assert.match(why("breeze", "sim.forces") ?? "", /already/);
  assert.equal(why("turn", "sim.collision_meshes"), undefined);
  assert.equal(why("sim.bonds", "look.geometry"), undefined);
});

test("a list port gathers links, and a plain one swaps its link", () => {
  assert.deepEqual(sourcesAfter(connect(socket("head"), socket("look.geometry")), "look"), [
    "hair",
    "skin",
    "head",
  ]);
  assert.deepEqual(sourcesAfter(connect(socket("head"), socket("skin.geometry")), "skin"), [
    "head",
  ]);
  assert.deepEqual(sourcesAfter(disconnect(demo.nodes.get("look")?.links ?? []), "look"), []);
});

test("deleting nodes closes the gap that they leave", () => {
  assert.deepEqual(sourcesAfter(inTurn(["wisps", "frizz"].map(deleteNode)), "groom"), ["locks"]);
  assert.deepEqual(sourcesAfter(deleteNode("breeze"), "sim"), ["riding_guides"]);
});

test("renaming a node changes its name and its links, and nothing else", () => {
  const renamed = renameNode("turn", "a.b")(DEMO, demo);
  assert.equal(renamed, DEMO.replaceAll(`"turn"`, `"a.b"`));
  assert.equal(allLinks(readGraph(renamed, CATALOGUE)).length, allLinks(demo).length);
});

test("copies are wired to each other, and to what their originals took from outside", () => {
  const copied = Object.fromEntries(
    ["roots", "stems"].map((name) => [name, demo.nodes.get(name)?.json]),
  );
  assert.deepEqual(sourcesAfter(addCopies(copied, { x: 0, y: 0 }), "roots2"), ["head"]);
  assert.deepEqual(sourcesAfter(addCopies(copied, { x: 0, y: 0 }), "stems2"), ["roots2"]);
  assert.deepEqual(sourcesAfter(addCopies(copied, { x: 0, y: 0 }), "stems"), ["roots"]);
});

test("the automatic layout runs left to right without overlaps, also for a huge graph", () => {
  const chain = Array.from({ length: 400 }, (_, i) => [
    `n${i}`,
    { op: "frizz", inputs: { hair: `n${i ? i >> 1 : "one"}` } },
  ]);
  const huge = readGraph(JSON.stringify({ nodes: Object.fromEntries(chain) as Json }), CATALOGUE);
  for (const graph of [demo, huge]) {
    const { places } = placeNodes(graph, new Map());
    const at = (name: string) => places.get(name) ?? assert.fail(name);
    for (const { from, to } of allLinks(graph))
      assert(at(from.node).x + NODE_WIDTH < at(to.node).x);
    for (const a of graph.nodes.values()) {
      for (const b of graph.nodes.keys()) {
        const [across, down] = [Math.abs(at(b).x - at(a.name).x), at(b).y - at(a.name).y];
        assert(a.name === b || across >= NODE_WIDTH || down < 0 || down >= nodeHeight(a));
      }
    }
  }
});

test("keys give the values that the engine gives", () => {
  const file = join(scratchFolder(), "keys.json");
  const keys: Key[] = [
    [2, [0, 5, 1]],
    [5, [1, -3, 1]],
    [6, [4, 2, 1]],
    [11, [9, 0, 2]],
  ];
  for (const interpolation of INTERPOLATIONS) {
    const dot = {
      op: "primitive",
      params: { size: 0, segments: 3, center: { keys, interpolation } },
    };
    writeFileSync(file, JSON.stringify({ mane: 1, nodes: { dot } }));
    for (const frame of [1, 3, 5.5, 8, 12]) {
      const ours = valueAt(paramOf("primitive", "center"), { keys, interpolation }, frame);
      assert.deepEqual(
        Float32Array.from(ours as number[]),
        dumpPoints(file, "dot", frame).slice(0, 3),
      );
    }
  }
});

test("defaults follow the scene's units and up axis as the engine's do", () => {
  const file = join(scratchFolder(), "defaults.json");
  const scene = { fps: 24, frames: [1, 3] as [number, number], units: "mm", up: "z" };
  const digest = (given: (op: string, name: string) => object) => {
    const nodes = {
      ball: { op: "primitive", params: given("primitive", "size") },
      roots: { op: "scatter", inputs: { mesh: "ball" }, params: given("scatter", "density") },
      hair: { op: "grow", inputs: { roots: "roots" }, params: given("grow", "length") },
      sim: {
        op: "moov_physics",
        inputs: { hair: "hair" },
        params: given("moov_physics", "gravity"),
      },
    };
    writeFileSync(file, JSON.stringify({ mane: 1, scene, nodes }));
    return mane("dump", file, "sim", "--digest");
  };
  assert.equal(
    digest((op, name) => ({ [name]: defaultOf(paramOf(op, name), scene) })),
    digest(() => ({})),
  );
});

test("ribbons join the points of a strand, and never two strands", () => {
  const { indices } = ribbonsOf(Int32Array.of(0, 1, 3, 3, 6));
  const segments = new Set(
    Array.from(
      indices.filter((_, at) => at % 6 === 0),
      (vertex) => vertex / 2,
    ),
  );
  assert.equal(indices.length, 18);
  assert.deepEqual(segments, new Set([1, 3, 4]));
});

test("a concave face is covered exactly", () => {
  const outline = [
    [2, 0],
    [2, 1],
    [1, 1],
    [1, 2],
    [0, 2],
    [0, 0],
  ];
  const points = Float32Array.from(outline.flatMap((point) => [...point, 0]));
  const indices = faceIndices({
    offsets: Int32Array.of(0, 6),
    vertices: Int32Array.of(0, 1, 2, 3, 4, 5),
    points,
  });
  let area = 0;
  for (let at = 0; at < indices.length; at += 3) {
    const [ax = 0, ay = 0, bx = 0, by = 0, cx = 0, cy = 0] = [...indices.slice(at, at + 3)].flatMap(
      (i) => outline[i] ?? [],
    );
    area += Math.abs((bx - ax) * (cy - ay) - (by - ay) * (cx - ax)) / 2;
  }
  assert.equal(area, 3);
});
