// Collapsing and promoting change no result, as the engine judges it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { placeOfParam, renameNode, type Edit } from "../src/graph/edits";
import { collapse, promoteInPreset, refuseCollapse } from "../src/graph/extraction";
import { readsAttributes } from "../src/graph/forms";
import { itemAt, print, type Json } from "../src/graph/json";
import { readGraph, type Graph } from "../src/graph/model";
import type { Preset } from "../src/graph/operators";
import { expand, readPreset } from "../src/graph/presets";
import { promote, removeSetting, renameSetting } from "../src/graph/settings";
import { parse } from "../src/graph/text";
import { catalogue, digest, scratchFolder } from "./support/mane";
import { chooser } from "./support/random";

const CATALOGUE = catalogue();
const TEXT = `{"mane": 1, "scene": {"units": "mm", "up": "z", "frames": [1, 9]},
 "interface": {"params": {"size": {"type": "float", "default": 3, "unit": "cm"},
   "half": {"type": "float", "default": {"expr": "$size / 2"}, "unit": "cm"},
   "rough": {"type": "bool", "default": true}}},
 "nodes": {
  "ball": {"op": "primitive", "params": {"segments": 6, "size": {"keys": [[1, 90], [9, [80, 70, 60]]]}}},
  "mask": {"op": "channel", "inputs": {"geometry": "ball"}, "params": {"name": "m", "source": "gradient", "start": [0, 0, -60], "end": [0, 9, 40]}},
  "roots": {"op": "scatter", "inputs": {"mesh": "mask"}, "params": {"count": 12, "density_channel": "m"}},
  "long": {"op": "grow", "inputs": {"roots": "roots"}, /* kept */ "params": {"length": {"expr": "$size"}}},
  "a.b": {"op": "grow", "inputs": {"roots": "roots"}, "params": {"length": {"expr": "$half + time"}}},
  "droop": {"op": "gravity", "inputs": {"hair": "long"}},
  "frizz": {"op": "frizz", "inputs": {"hair": "a.b"}, "bypass": {"expr": "!$rough"},
            "params": {"amount": {"keys": [[1, 2], [9, 7]]}}},
  "tall": {"op": "expression", "inputs": {"geometry": "frizz.hair"}, "params": {"name": "t", "expr": "rand(id) * $half / 15"}},
  "bent": {"op": "frizz", "inputs": {"hair": "tall"}, "params": {"amount": {"value": {"expr": "$size / 9"}, "channel": "t", "curve": [[0, 0], [1, 2]]}}},
  "both": {"op": "merge", "inputs": {"geometry": ["droop", "bent"]}, "params": {"separate_ids": true}},
  "end": {"op": "width", "inputs": {"hair": "both"}}
 }}`;

const folder = scratchFolder();
const GRAPH = readGraph(TEXT, CATALOGUE);
const AT = { x: 0, y: 0 };

function resultOf(text: string, output = "end"): string {
  writeFileSync(join(folder, "graph.json"), text);
  return digest(join(folder, "graph.json"), output, 4);
}

const EXPECTED = resultOf(TEXT);

function applied(edit: Edit, text: string, presets = new Map<string, Preset>()): string {
  return edit(text, readGraph(text, { ...CATALOGUE, presets }));
}

/** Writes the preset, and adds it to `presets`. */
function collapsed(text: string, nodes: string[], instance: string, presets: Map<string, Preset>) {
  const [file, known] = [`${instance}.json`, { ...CATALOGUE, presets }];
  const { preset, edit } = collapse(text, readGraph(text, known), {
    nodes,
    file,
    instance,
    at: AT,
    locked: [],
  });
  writeFileSync(join(folder, file), preset);
  presets.set(file, readPreset(file, preset, known));
  return applied(edit, text, presets);
}

function paramsOf(graph: Graph) {
  return [...graph.nodes.values()].flatMap((node) =>
    (node.op?.params ?? [])
      .filter(({ type, expression }) => type !== "json" && !expression)
      .map((param) => ({ node, param })),
  );
}

test("any selection collapses to the same bytes, or is refused for what lies between", () => {
  const choose = chooser(7);
  let count = 0;
  while (count < 30) {
    const nodes = [...GRAPH.nodes.keys()].filter((name) => name !== "end" && choose([true, false]));
    if (nodes.length === 0 || refuseCollapse(GRAPH, nodes)) continue;
    assert.equal(resultOf(collapsed(TEXT, nodes, "part", new Map())), EXPECTED, nodes.join());
    count++;
  }
  assert.match(refuseCollapse(GRAPH, ["ball", "roots"]) ?? "", /^mask lies between/);
});

test("settings that only the collapsed nodes read go with them, as comments do", () => {
  const presets = new Map<string, Preset>();
  const { value } = parse(collapsed(TEXT, ["a.b", "frizz", "tall"], "part", presets));
  assert.deepEqual(Object.keys(itemAt(value, ["interface", "params"]) ?? {}), ["size"]);
  assert.equal(
    print(itemAt(value, ["nodes", "part", "params"]) ?? null),
    `{"size": {"expr": "$size"}}`,
  );
  collapsed(TEXT, ["long"], "part", presets);
  assert.match(presets.get("part.json")?.text ?? "", /\/\* kept \*\//);
});

test("a preset's own inputs and outputs survive a collapse and a rename inside it", () => {
  const presets = new Map<string, Preset>();
  const user = collapsed(TEXT, ["roots", "long", "droop"], "part", presets);
  const inner = collapsed(
    presets.get("part.json")?.text ?? "",
    ["roots", "long", "droop"],
    "core",
    presets,
  );
  writeFileSync(join(folder, "part.json"), applied(renameNode("core", "heart"), inner, presets));
  assert.equal(resultOf(user), EXPECTED);
});

test("every parameter can be promoted, renamed and taken back with the same bytes", () => {
  const promoted = paramsOf(GRAPH).reduce((text, { node, param }, at) => {
    const written = itemAt(node.json, ["params", param.name]);
    return applied(promote(placeOfParam(node, param.name), param, `s${at}`, written), text);
  }, TEXT);
  assert.equal(resultOf(promoted), EXPECTED);
  const renamed = applied(renameSetting("size", "reach"), promoted);
  assert.doesNotMatch(renamed, /\$size/);
  assert.equal(resultOf(renamed), EXPECTED);
  const removed = paramsOf(GRAPH).reduce(
    (text, _, at) => applied(removeSetting(`s${at}`), text),
    renamed,
  );
  assert.doesNotMatch(removed, /"s\d/);
  assert.equal(resultOf(removed), EXPECTED);
});

test("a nested preset in other units shows the graph's, and its parameters can be promoted", () => {
  const presets = new Map<string, Preset>();
  const once = collapsed(TEXT, ["mask", "roots"], "seeds", presets);
  const twice = collapsed(once, ["ball", "seeds"], "body", presets);
  const overrides: Json = { "seeds/roots.count": 7, "ball.size": 9 };
  const text = JSON.stringify({
    ...{ mane: 1, scene: { units: "cm", up: "z" } },
    nodes: { body: { preset: "body.json", overrides } },
  });
  assert.notEqual(twice, once);
  const graph = readGraph(text, { ...CATALOGUE, presets });
  const { whole } = expand(graph);
  assert.deepEqual(
    itemAt(whole.nodes.get("body/seeds/mask")?.json, ["params", "end"]),
    [0, 0.9, 4],
  );
  const promotions = paramsOf(whole).map((each, at) => ({ ...each, name: `s${at}` }));
  const { preset = "", edit } = promoteInPreset(graph, "body", promotions, "body2.json") ?? {};
  writeFileSync(join(folder, "body2.json"), preset);
  const after = edit?.(text, graph) ?? "";
  assert.doesNotMatch(after, /overrides/);
  assert.equal(resultOf(after, "body"), resultOf(text, "body"));
});

test("an expression that reads attributes is told from one that does not", () => {
  const [plain, varying] = [
    ["a = 2e3; sin (a) * $id + [1, 2, time].y", "frame == PI # not P"],
    ["P.y", "a = id; a", "u == 1 ? 2 : 3"],
  ].map((texts) => texts.map((expr) => readsAttributes({ expr })));
  assert.deepEqual(
    [plain, varying],
    [
      [false, false],
      [true, true, true],
    ],
  );
});
