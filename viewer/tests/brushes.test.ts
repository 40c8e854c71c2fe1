// The brushes in the page: what is shown during a stroke, its place in the history, and its tools.
import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import type { JsonObject } from "../src/graph/json";
import { findArray, type Picture } from "../src/session/protocol";
import { Hand, type Place } from "./support/brushing";
import { Editor, graphText, GROOM, pointsIn, serveGraph, until } from "./support/editor";
import { dumpPoints, killServer, serve } from "./support/mane";
import { Relay } from "./support/relay";

const NODES = {
  ...GROOM,
  roots: { ...GROOM.roots, params: { count: 100, lock_density: true } },
  s: { op: "sculpt", inputs: { mesh: "ball", hair: "hair" } },
  many: { op: "scatter", inputs: { mesh: "ball" }, params: { count: 600, seed: 1 } },
  stems: { op: "grow", inputs: { roots: "many" } },
  dense: { op: "comb", inputs: { hair: "stems", guides: "s" } },
};
const SWEEP: Place[] = [
  [-8, 6],
  [0, 6],
  [8, 6],
];

async function open(t: TestContext, node: string, nodes: JsonObject = NODES, relay?: Relay) {
  const served = await serveGraph(t, graphText(nodes));
  const url = relay ? await relay.open(t, served.url) : served.url;
  const editor = await Editor.open(t, { ...served, url });
  await editor.drawn();
  await editor.select(node);
  await editor.drawn();
  return { editor, served, hand: new Hand(editor.page), keyboard: editor.page.keyboard };
}

function strokesOf({ sent }: Editor): JsonObject[] {
  return sent
    .filter(({ type }) => type === "stroke")
    .map((each) => (each as JsonObject).stroke as JsonObject);
}

function differ(a: Float32Array, b: Float32Array): boolean {
  return a.length !== b.length || a.some((number, at) => number !== b[at]);
}

test("dense hair follows a stroke, which is one step among the graph's edits", async (t) => {
  const { editor, served, hand, keyboard } = await open(t, "dense");
  const text = graphText(NODES);
  await keyboard.press("p");
  await editor.select("s");
  await editor.click("Comb");
  await editor.drawn();
  const seen = editor.pictures.length;
  await hand.press(SWEEP);
  await until("the dense hair has moved under the brush", () => {
    const moved = editor.pictures.slice(seen).filter(({ values }) => values[0]?.output === "dense");
    return moved.some((picture) => differ(pointsIn(picture, 2), dumpPoints(served.file, "s", 1)));
  });
  await keyboard.press("Escape");
  await editor.page.mouse.up();
  await editor.drawn();
  assert(await editor.labelled("Undo").isDisabled());

  await hand.stroke(...SWEEP);
  await keyboard.press("Control+s");
  await until("it is saved", () =>
    differ(dumpPoints(served.file, "s", 1), dumpPoints(served.file, "hair", 1)),
  );
  const combed = await editor.save();
  await editor.type("Strength", 0.5);
  await hand.stroke(...SWEEP);
  for (let step = 0; step < 2; step++) await keyboard.press("Control+z");
  await editor.drawn();
  assert.equal(await editor.save(), combed);
  await editor.drawn();
  assert.deepEqual(pointsIn(editor.pictures.at(-1)), dumpPoints(served.file, "dense", 1));
  await keyboard.press("Control+z");
  assert.equal(await editor.save(), text);
});

test("strokes outlast a dropped connection, a reload and kill -9, and a copy gets its own file", async (t) => {
  const relay = new Relay();
  const { editor, served, hand, keyboard } = await open(t, "s", NODES, relay);
  await keyboard.press("3");
  await hand.press(SWEEP);
  await until("it has begun", () => strokesOf(editor).length > 0);
  relay.cut();
  await hand.moveTo([8, -4]);
  await editor.page.mouse.up();
  relay.mend();
  await editor.journalled("graph.s.sculpt");
  await keyboard.press("Control+d");
  await editor.select("s2");
  await editor.click("Cut");
  await editor.drawn();
  await hand.stroke(...SWEEP);
  await editor.journalled("graph.s2.sculpt");
  await editor.drawn();
  const cut = pointsIn(editor.pictures.at(-1));
  await editor.page.reload();
  await editor.see("unsaved");
  await killServer(served.url);

  const again = await Editor.open(t, { ...served, url: await serve(t, served.file) });
  await again.save();
  assert.deepEqual(dumpPoints(served.file, "s2", 1), cut);
  assert(differ(dumpPoints(served.file, "s", 1), cut));
  assert(differ(dumpPoints(served.file, "s", 1), dumpPoints(served.file, "hair", 1)));
});

test("paint shows inside a face, and keys, modifiers and a pen's pressure reach the stroke", async (t) => {
  const ball = { op: "primitive", params: { shape: "box", segments: 1 } };
  const nodes = { ball, map: { op: "paint", inputs: { geometry: "ball" } } };
  const { editor, hand, keyboard } = await open(t, "map", nodes);
  await keyboard.press("1");
  await hand.moveTo([-4, 0]);
  await editor.labelled("Brush cursor").locator("polyline:not(.inner)").waitFor();
  assert.equal((await editor.pixels()).warm, 0);
  for (const key of ["[", "[", "]", "c", "c", "c"]) await keyboard.press(key);
  assert.equal(await editor.labelled("Brush radius").inputValue(), "34");
  await hand.stroke([-4, 0]);
  await until("a disc is drawn", async () => (await editor.pixels()).warm > 1500);
  assert((await editor.pixels()).warm < Math.PI * 36 ** 2);
  await keyboard.down("Control");
  await hand.stroke([-4, 0]);
  await keyboard.up("Control");
  await until("it is erased", async () => (await editor.pixels()).warm === 0);

  for (const key of ["Shift+{", "Shift+{", "x"]) await keyboard.press(key);
  const pen = await editor.page.context().newCDPSession(editor.page);
  const at = { ...(await hand.pixelOf([-4, 0])), pointerType: "pen", button: "left" } as const;
  await pen.send("Input.dispatchMouseEvent", { type: "mousePressed", force: 0.25, ...at });
  await pen.send("Input.dispatchMouseEvent", { type: "mouseReleased", ...at });
  const highest = ({ values: [value] }: Picture) =>
    ((value && findArray(value, "paint:mask:texels")?.data) as Float32Array | undefined)?.reduce(
      (a, b) => Math.max(a, b),
    );
  await editor.picture("it is faint", (picture) => Math.abs((highest(picture) ?? 0) - 0.2) < 1e-6);
  assert.equal(strokesOf(editor).at(-1)?.mirror, "x");
  await keyboard.down("Shift");
  await hand.stroke([-4, 0]);
  await until("Shift smooths", () => strokesOf(editor).at(-1)?.brush === "smooth");
});

test("live hair is pulled and let go", async (t) => {
  const params = { direct_rod_solve: true, substep_count: 5, gravity: [0, 0, 0], drag: 0.5 };
  const nodes = { ...GROOM, sim: { op: "moov_physics", inputs: { hair: "hair" }, params } };
  const { editor, served, hand, keyboard } = await open(t, "sim", nodes);
  const rest = dumpPoints(served.file, "hair", 1);
  const farthest = (picture: Picture) =>
    Math.max(...pointsIn(picture).map((number, at) => Math.abs(number - (rest[at] ?? 0))));
  await keyboard.press("l");
  await editor.click("Pull");
  await hand.press([
    [0, 12],
    [14, 12],
  ]);
  const held = await editor.picture("it is pulled", (picture) => farthest(picture) > 2);
  await editor.page.mouse.up();
  await editor.picture("it is back", (picture) => picture.id > held.id && farthest(picture) < 0.2);
  assert(await editor.labelled("Undo").isDisabled());
});
