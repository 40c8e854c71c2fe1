// The Khronos validator has nothing to say against the .glb files that `write` makes.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { mane, scratchFolder } from "./support/mane";

interface Report {
  issues: { messages: { severity: number }[] };
  info: { totalTriangleCount: number; hasSkins: boolean; animationCount: number };
}

const validator = createRequire(import.meta.url)("gltf-validator") as {
  validateBytes(bytes: Uint8Array): Promise<Report>;
};
const INFORMATION = 2;

const node = (op: string, inputs: object, params: object = {}) => ({ op, inputs, params });

const NODES = {
  bear: node("read_mesh", {}, { path: resolve("../graphs/assets/figure.glb"), joints: true }),
  roots: node("scatter", { mesh: "bear" }, { count: 2000 }),
  hair: node("grow", { roots: "roots" }, { length: 3 }),
  cards: node("cards", { hair: "hair" }, { count: 90, levels: 3, atlas_size: 128 }),
  bald: node("select", { geometry: "hair" }, { share: 0 }),
  none: node("cards", { hair: "bald" }, { atlas_size: 16 }),
  ball: node("primitive", {}, { segments: 300 }),
  flat: node("transform", { geometry: "ball" }, { scale: 0 }),
  painted: node("expression", { geometry: "ball" }, { name: "color", expr: "P" }),
  spin: node("transform", { geometry: "painted" }, { rotate: { expr: "[0, 170 * frame, 0]" } }),
  all: node("merge", { geometry: ["bear", "cards", "spin"] }),
  mirrored: node("transform", { geometry: "all" }, { scale: [-1, 2, 1] }),
};

const CASES = {
  cards: { hasSkins: true, animationCount: 1 },
  all: { hasSkins: true, animationCount: 1 },
  mirrored: { hasSkins: true, animationCount: 1 },
  spin: { hasSkins: false, animationCount: 1 },
  flat: { hasSkins: false, animationCount: 0 },
  none: { hasSkins: false, animationCount: 0 },
};

for (const [name, expected] of Object.entries(CASES)) {
  test(`a valid .glb file of "${name}"`, async () => {
    const folder = scratchFolder();
    const out = node("write", { geometry: name }, { path: "out.glb", name: 'a "näme"' });
    const graph = { mane: 1, scene: { frames: [1, 4] }, nodes: { ...NODES, out } };
    writeFileSync(join(folder, "graph.json"), JSON.stringify(graph));
    mane("run", join(folder, "graph.json"), "--out", folder);
    const bytes = new Uint8Array(readFileSync(join(folder, "out.glb")));
    const { issues, info } = await validator.validateBytes(bytes);
    assert.deepEqual(
      issues.messages.filter(({ severity }) => severity < INFORMATION),
      [],
    );
    assert.deepEqual({ hasSkins: info.hasSkins, animationCount: info.animationCount }, expected);
    assert.equal(info.totalTriangleCount > 0, name !== "none");
  });
}
