// Positions are picked on the mesh, and handles are dragged.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Vector3 } from "three";
import { itemAt } from "../src/graph/json";
import { Editor, graphText, GROOM, serveGraph } from "./support/editor";
import { dumpPoints } from "./support/mane";

interface Spot {
  x: number;
  y: number;
}

async function spotOf(editor: Editor, handle: string): Promise<Spot> {
  await editor.drawn();
  const box = await editor
    .labelled(`Handle of ${handle}`)
    .locator("circle, polygon")
    .last()
    .boundingBox();
  assert(box);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** Leaves the button down. */
async function pull(editor: Editor, from: Spot, right: number, down: number): Promise<void> {
  const { mouse } = editor.page;
  await mouse.move(from.x, from.y);
  await mouse.down();
  await mouse.move(from.x + right, from.y + down, { steps: 3 });
}

/** Returns where it was let go. */
async function move(editor: Editor, handle: string, right: number, down: number): Promise<Spot> {
  const from = await spotOf(editor, handle);
  await pull(editor, from, right, down);
  await editor.page.mouse.up();
  return { x: from.x + right, y: from.y + down };
}

async function savedVector(editor: Editor, node: string, ...path: string[]): Promise<Vector3> {
  return new Vector3(...(itemAt((await editor.savedNodes())[node], path) as number[]));
}

function assertNear(a: Spot, b: Spot): void {
  assert(Math.hypot(a.x - b.x, a.y - b.y) < 2.5, JSON.stringify([a, b]));
}

test("a transform is moved, turned and scaled; a drag is one step, and Escape ends it", async (t) => {
  const params = { scale: 1, translate: { keys: [[5, [0, 0, 0]]] } };
  const text = graphText({
    ball: GROOM.ball,
    moved: { op: "transform", inputs: { geometry: "ball" }, params },
  });
  const editor = await Editor.open(t, await serveGraph(t, text));
  const { keyboard, mouse } = editor.page;
  await editor.select("moved");
  await pull(editor, await spotOf(editor, "Translate"), 30, 20);
  await editor.see("unsaved");
  await keyboard.press("Escape");
  await mouse.up();
  await move(editor, "Translate along x", 30, 20);
  await editor.click("Undo");
  assert.equal(await editor.save(), text);
  assert(await editor.labelled("Undo").isDisabled());

  await move(editor, "Translate along y", 25, -30);
  assert.match(await editor.save(), /"keys": \[\s*\[1, \[0, [1-9][\d.]*, 0\]\],\s*\[\s*5/);
  const dropped = await move(editor, "Translate", -30, 25);
  assertNear(await spotOf(editor, "Translate"), dropped);

  await keyboard.press("r");
  await move(editor, "Scale", -64, 0);
  assert.deepEqual(
    (await savedVector(editor, "moved", "params", "scale")).toArray(),
    [0.5, 0.5, 0.5],
  );
  await keyboard.press("e");
  const ring = editor.labelled("Handle of Rotate along z").locator("polyline").last();
  const [from, to] = await ring.evaluate((line: SVGPolylineElement) =>
    [6, 22].map((at) => {
      const { x, y } = new DOMPoint(line.points[at]?.x, line.points[at]?.y).matrixTransform(
        line.getScreenCTM() ?? undefined,
      );
      return { x, y };
    }),
  );
  assert(from && to);
  await pull(editor, from, to.x - from.x, to.y - from.y);
  await mouse.up();
  const turn = await savedVector(editor, "moved", "params", "rotate");
  assert(turn.distanceTo(new Vector3(0, 0, 90)) < 2, turn.toArray().join());
});

test("places are picked and dragged in their node's space, also inside a preset", async (t) => {
  const nodes = {
    ball: { op: "primitive", params: { segments: 48 } },
    roots: GROOM.roots,
    hair: { ...GROOM.hair, params: { length: 3 } },
    tail: {
      op: "gather",
      inputs: { hair: "hair" },
      params: { length: 4, amount: 0.1, tie: [0, 3, 0] },
    },
    cut: { op: "cut", inputs: { hair: "hair" }, params: { mode: "plane", origin: [0, 0, -2] } },
    far: {
      op: "transform",
      inputs: { geometry: "cut" },
      params: { translate: [3, 0, 0], rotate: [0, 0, 70], scale: [1.5, 1.5, 1.5] },
    },
    mask: {
      op: "channel",
      inputs: { geometry: "ball" },
      params: { name: "m", source: "gradient" },
    },
    wind: { op: "wind" },
    coat: { preset: "short_fur", inputs: { skin: "ball" }, params: { count: 20 } },
    out: { op: "write", inputs: { geometry: "far" }, params: { path: "far.json" } },
  };
  const served = await serveGraph(t, graphText(nodes, { frames: [1, 12], up: "z" }));
  const editor = await Editor.open(t, served);
  const { keyboard, mouse } = editor.page;
  const show = async (node: string, output = node) => {
    await editor.select(node);
    await editor.picture(output, ({ values, fields }) =>
      [...values, ...fields].some((v) => v.output === output),
    );
    await editor.drawn();
  };
  await show("far");
  await keyboard.press("p");
  await editor.select("cut");
  const origin = await spotOf(editor, "Origin");
  await editor.click("Pick Origin on the mesh");
  const clicked = { x: origin.x + 12, y: origin.y - 40 };
  await mouse.click(clicked.x, clicked.y);
  assertNear(await spotOf(editor, "Origin"), clicked);
  assert(Math.abs((await savedVector(editor, "cut", "params", "origin")).length() - 5) < 0.05);
  const tip = await move(editor, "Normal", 30, -30);
  assertNear(await spotOf(editor, "Normal"), tip);
  assert(Math.abs((await savedVector(editor, "cut", "params", "normal")).length() - 1) < 0.01);
  assert.notEqual(
    dumpPoints(served.file, "cut", 1).join(),
    dumpPoints(served.file, "hair", 1).join(),
  );
  await editor.select("far");
  await keyboard.press("p");

  await show("mask");
  await move(editor, "Start along z", 0, -20);
  const start = await savedVector(editor, "mask", "params", "start");
  assert(
    Math.hypot(start.x, start.y) < 1e-3 && start.z < 0 && start.z > -5,
    start.toArray().join(),
  );

  assert.equal(
    dumpPoints(served.file, "mask", 1).length,
    dumpPoints(served.file, "ball", 1).length,
  );

  await show("tail");
  const [tie, stage] = [
    await spotOf(editor, "Tie"),
    await editor.page.locator("canvas").boundingBox(),
  ];
  assert(stage);
  await keyboard.down("Shift");
  await pull(editor, tie, stage.x + stage.width / 2 - tie.x, stage.y + stage.height / 2 - tie.y);
  await mouse.up();
  await keyboard.up("Shift");
  assert(Math.abs((await savedVector(editor, "tail", "params", "tie")).length() - 5) < 0.05);

  await show("wind");
  await move(editor, "Direction", -90, -120);
  assert((await savedVector(editor, "wind", "params", "direction")).z > 0.7);

  await editor.select("coat");
  await move(editor, "Direction", 20, -20);
  await keyboard.press("i");
  await editor.select("coat/combed");
  assert.equal(await editor.labelled("Handle of Direction").count(), 0);
  await editor.type("Direction", "[1, 0, 0]");
  await move(editor, "Direction", -90, -120);
  assert((await savedVector(editor, "coat", "overrides", "combed.direction")).z > 0.7);
  assert(
    Math.abs((await savedVector(editor, "coat", "params", "direction")).length() - 1.077) < 0.01,
  );
});
