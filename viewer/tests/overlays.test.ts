// Overlays, forces and their legends, against `mane dump` and the forces' formulas.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Vector3 } from "three";
import { readGraph } from "../src/graph/model";
import { castOf } from "../src/session/cast";
import { matrixOf } from "../src/viewport/moves";
import { Editor, graphText, GROOM, serveGraph, until } from "./support/editor";
import { catalogue, dumpPoints, examplePlugin, mane } from "./support/mane";

const BONDED = { use_cohesion: true, cohesion_capture_distance: 3, cohesion_break_distance: 9 };
const LIMP = { direct_rod_solve: true, substep_count: 10, bending_stiffness: 0.01 };

function dump(file: string, output: string, frame: number) {
  return JSON.parse(mane("dump", file, output, "--frames", String(frame))) as {
    point: { strain: number[] };
    curve: { load: number[] };
  };
}

async function spans(editor: Editor, title: string | RegExp, values: number[]): Promise<void> {
  const sorted = Float64Array.from(values).sort();
  const ends = [sorted[0], sorted.at(-1)].map((end) => Number(end?.toPrecision(3))).join();
  const legend = editor.page.getByRole("figure", { name: title }).locator("span");
  await until(
    `the legend is ${ends}`,
    async () => (await legend.allTextContents()).join() === ends,
  );
}

test("the strain of 3,200 guides has its whole range, however few are drawn", async (t) => {
  const roots = { ...GROOM.roots, params: { count: 3200 } };
  const hair = { ...GROOM.hair, params: { point_count: 20 } };
  const sim = { op: "moov_physics", inputs: { hair: "hair" } };
  const served = await serveGraph(t, graphText({ ...GROOM, roots, hair, sim }));
  const editor = await Editor.open(t, served);
  const { strain } = dump(served.file, "sim", 3).point;
  assert.equal(strain.length, 64_000);
  await editor.type("Frame", 3);
  await editor.click("strain");
  await spans(editor, "strain", strain);
  await editor.labelled("Display density").selectOption("1%");
  await editor.see(/^\d+ of 3,200 strands/);
  await spans(editor, "strain", strain);
});

test("each simulation has its own legends, with true counts and peaks at any density", async (t) => {
  const params = { ...BONDED, ...LIMP, collide_with_base_mesh: true };
  const sim = { op: "moov_physics", inputs: { hair: "hair" }, params };
  const nodes = {
    ...GROOM,
    a: sim,
    b: { ...sim, params: { ...params, gravity: [2000, 0, 0] } },
    moved: { op: "transform", inputs: { geometry: "b" }, params: { translate: [30, 0, 0] } },
    both: { op: "merge", inputs: { geometry: ["a", "moved"] }, params: { separate_ids: true } },
  };
  const served = await serveGraph(t, graphText(nodes));
  const editor = await Editor.open(t, served);
  await editor.type("Frame", 9);
  for (const overlay of ["strain", "bonds", "contacts"]) await editor.click(overlay);
  await editor.labelled("Display density").selectOption("25%");
  for (const output of ["a.bonds", "a.contacts", "b.bonds", "b.contacts"]) {
    const { load } = dump(served.file, output, 9).curve;
    assert(load.length > 4, output);
    await spans(editor, new RegExp(`^${output} load \\(\\d+ of ${load.length}\\)`), load);
  }
  const strains = ["a", "b"].flatMap((name) => dump(served.file, name, 9).point.strain);
  await spans(editor, "strain", strains);

  // A pale collider behind it must not show through.
  const backing = await editor.labelled("strain").evaluate((e) => getComputedStyle(e).background);
  assert.match(backing, /^rgba\(\d\d, \d\d, \d\d, 0\.9\)/);
});

test("overlays and colliders follow their hair through a transform and a fit", async (t) => {
  const translate = { keys: [1, 17].map((frame) => [frame, [50 + 2 * frame, 3, -30]]) };
  const params = { translate, rotate: [10, 20, 30], scale: [-1, 1.5, 1], pivot: [1, 2, 3] };
  const inputs = { hair: "hair", collision_meshes: ["floor"] };
  const text = graphText({
    ...GROOM,
    floor: { op: "primitive", params: { shape: "plane", size: 15, center: [0, -7, 0] } },
    sim: { op: "moov_physics", inputs, params: { ...BONDED, ...LIMP } },
    moved: { op: "transform", inputs: { geometry: "sim" }, params },
    fitted: { op: "fit", inputs: { geometry: "moved" }, params: { size: 20 } },
    out: { op: "preview", inputs: { geometry: ["hair", "fitted"] } },
  });
  const served = await serveGraph(t, text);
  const editor = await Editor.open(t, served);
  await editor.type("Frame", 9);
  const picture = await editor.picture("it has fallen", ({ frame }) => frame === 9);
  await editor.click("skin");
  await editor.click("Frame all");

  // The hair that is not simulated stays at the origin, on the left.
  const isOnlyOnRight = async (layer: string) => {
    await until(`${layer} are drawn`, async () => (await editor.pixels()).cold > 10);
    assert.equal((await editor.pixels()).coldOnLeft, 0, layer);
    await editor.click(layer);
    await until(`${layer} are gone`, async () => (await editor.pixels()).cold === 0);
  };
  await editor.drawn();
  await isOnlyOnRight("colliders");
  for (const layer of ["contacts", "bonds", "particles"]) {
    await editor.click(layer);
    await isOnlyOnRight(layer);
  }

  const graph = readGraph(text, catalogue());
  const [solver] = castOf({
    whole: graph,
    viewed: "out",
    usable: new Set(graph.nodes.keys()),
  }).solvers;
  const scene = { fps: 24, frames: [1, 12] as [number, number], units: "cm", up: "y" };
  const matrix = matrixOf(solver?.moves ?? [], { graph, scene, overrides: [] }, picture);
  const [own, shown] = [dumpPoints(served.file, "sim", 9), dumpPoints(served.file, "fitted", 9)];
  for (let at = 0; at < own.length; at += 3) {
    const drawn = new Vector3().fromArray(own, at).applyMatrix4(matrix);
    assert(drawn.distanceTo(new Vector3().fromArray(shown, at)) < 1e-3);
  }
});

test("a force is drawn as the engine samples it: steady, in gusts, or a plugin's", async (t) => {
  const nodes = {
    ...GROOM,
    wind: { op: "wind" },
    swirl: { op: "vortex", params: { strength: 2 } },
    sim: { op: "moov_physics", inputs: { hair: "hair", forces: ["swirl"] } },
  };
  const served = await serveGraph(t, graphText(nodes), "--plugins", examplePlugin("vortex"));
  const editor = await Editor.open(t, served);
  const lengths = (numbers: (number | null)[] = [], of = [0, 1, 2]) =>
    Array.from({ length: numbers.length / 3 }, (_, at) =>
      Math.hypot(...of.map((axis) => numbers[3 * at + axis] ?? NaN)),
    );
  await editor.select("swirl");
  const { fields } = await editor.picture("it is sampled", (picture) => picture.fields.length > 0);
  const expected = lengths(fields[0]?.P, [0, 2]).map((radius) => 2 * radius);
  await spans(editor, "acceleration, cm/s²", expected);
  await until("its arrows are drawn", async () => (await editor.pixels()).cold > 100);
  await editor.see("40 strands");

  await editor.select("wind");
  await spans(editor, "air speed, cm/s", [100]);
  await editor.type("Turbulence", 0.5);
  await editor.type("Frame", 5);
  const gusty = await editor.picture("it is later", ({ frame }) => frame === 5);
  const speeds = lengths(gusty.fields[0]?.air_velocity);
  assert(Math.min(...speeds) < 95 && Math.max(...speeds) > 105);
  await spans(editor, "air speed, cm/s", speeds);
  await editor.type("Speed", 0);
  await editor.see("it does nothing to still hair here");
});
