// What is typed lands where it was typed, and keys act on what has the focus.
import assert from "node:assert/strict";
import { test } from "node:test";
import { print, type Json } from "../src/graph/json";
import { Editor, graphText, GROOM, serveGraph } from "./support/editor";

const FRIZZ = { op: "frizz", inputs: { hair: "hair" } };

test("typed values land on their own frame, key, knot and component", async (t) => {
  const params = JSON.parse(
    `{"amount": {"keys": [[1, 1], [9, 2]]}, "amount_curve": [[0, 1], [0.5, 1], [1, 1]]}`,
  ) as Json;
  const editor = await Editor.open(
    t,
    await serveGraph(t, graphText({ ...GROOM, frizz: { ...FRIZZ, params } })),
  );
  const { keyboard } = editor.page;
  const saved = async (node: string) => print((await editor.savedNodes())[node]?.params ?? null);
  await editor.select("frizz");
  await editor.type("Frame", 5);
  await editor.labelled("Amount").fill("7");
  await editor.click("Key Amount");
  await editor.type("Frame", 9);
  await editor.labelled("Amount").fill("3");
  await editor.labelled("Timeline").click({ position: { x: 150, y: 20 } });
  assert.match(await saved("frizz"), /"keys": \[\[1, 1\], \[5, 7\], \[9, 3\]\]/);

  await editor.labelled("Amount key 1 frame").fill("6");
  await keyboard.press("Tab");
  await keyboard.type("4\n");
  assert.match(await saved("frizz"), /"keys": \[\[5, 7\], \[6, 4\], \[9, 3\]\]/);

  await editor.page.getByLabel("knot value").fill("0.5");
  await editor.page.locator(".plot i").nth(1).click();
  await keyboard.press("Delete");
  assert.match(await saved("frizz"), /"amount_curve": \[\[0, 0.5\], \[1, 1\]\]/);

  await editor.select("ball");
  await editor.labelled("Center x").fill("1");
  await editor.labelled("Center y").click();
  for (const key of ["2", "Tab", "3", "Enter"]) await keyboard.press(key);
  await editor.type("Center y", "");
  await editor.labelled("Center z").fill("9");
  await keyboard.press("Escape");
  assert.match(await saved("ball"), /"center": \[1, 0, 3\]/);
});

test("the Tab or click that ends a rename still reaches its field", async (t) => {
  const editor = await Editor.open(t, await serveGraph(t, graphText(GROOM)));
  const { keyboard } = editor.page;
  await editor.select("roots");
  await editor.labelled("Node name").fill("seeds");
  await keyboard.press("Tab");
  await keyboard.type("bare");
  await editor.labelled("Node name").fill("spots");
  await editor.labelled("Lock density").click();
  const params = { count: 40, lock_density: true };
  assert.deepEqual((await editor.savedNodes()).spots, { ...GROOM.roots, params, note: "bare" });
});

test("keys act on what has the focus, Escape cancels, and drags suit the parameter", async (t) => {
  const sim = { op: "moov_physics", inputs: { hair: "hair" } };
  const text = graphText({ ...GROOM, sim, clumps: { op: "clumping" } });
  const editor = await Editor.open(t, await serveGraph(t, text));
  const { keyboard, mouse } = editor.page;
  const pull = async (label: string, x: number, y = 0) => {
    await editor.labelled(label).hover();
    const box = await editor.labelled(label).boundingBox();
    assert(box);
    await mouse.down();
    await mouse.move(box.x + box.width / 2 + x, box.y + box.height / 2 + y, { steps: 2 });
  };
  await keyboard.press("Tab");
  assert.equal(await editor.page.locator("button:focus").count(), 1);
  await editor.labelled("Node sim").press("Enter");
  await editor.labelled("Direct rod solve").click();
  await keyboard.press("Backspace");
  await editor.labelled("Direct rod solve").waitFor();
  await editor.click("Undo");
  for (const label of ["Input sim.hair", "Gravity x", "Node roots"]) {
    await pull(label, -40, 30);
    await keyboard.press("Escape");
    await mouse.up();
  }
  await editor.labelled("Wire from ball.mesh to roots.mesh").dispatchEvent("click");
  await keyboard.press("Escape");
  await keyboard.press("a");
  await editor.type("Search operators", "frizz");
  await keyboard.press("Delete");
  assert.equal(await editor.save(), text);

  await editor.labelled("Display density").click();
  await keyboard.press("Escape");
  await keyboard.press("ArrowRight");
  await editor.page.locator('[aria-valuenow="2"]').waitFor();
  assert.equal(await editor.labelled("Display density").inputValue(), "auto");

  for (const [node, label] of [
    ["sim", "Gravity x"],
    ["clumps", "Attraction"],
  ] as const) {
    await editor.select(node);
    await editor.labelled("Filter parameters").fill(label.replace(" x", ""));
    await pull(label, 20);
    await mouse.up();
  }
  const nodes = await editor.savedNodes();
  assert.deepEqual(nodes.sim?.params, { gravity: [200, -981, 0] });
  assert.deepEqual(nodes.clumps?.params, { attraction: 1.2 });
});

test("nodes are cut, pasted clear of others, and inserted into wires", async (t) => {
  const nodes = {
    ...GROOM,
    hair: { ...GROOM.hair, position: [400, 0] },
    sim: { op: "moov_physics", inputs: { hair: "hair", forces: ["absent"] }, position: [900, 0] },
    frizz: { op: "frizz", position: [650, 150] },
  };
  const editor = await Editor.open(t, await serveGraph(t, graphText(nodes)));
  const { keyboard } = editor.page;
  const wire = await editor.labelled("Wire from hair.hair to sim.hair").boundingBox();
  assert(wire);
  const middle = { x: wire.x + wire.width / 2, y: wire.y - 15 };
  // A node lags by the first step, which only starts the drag.
  await editor.drag(editor.labelled("Node frizz").locator("strong"), middle, 16);
  await editor.select("sim");
  await keyboard.press("Control+d");
  const boxes = await Promise.all(
    ["sim", "sim2"].map((n) => editor.labelled(`Node ${n}`).boundingBox()),
  );
  assert(boxes[0] && boxes[1] && boxes[1].y > boxes[0].y + boxes[0].height);
  await keyboard.press("Control+x");
  assert.equal((await editor.savedNodes()).sim2, undefined);
  await keyboard.press("Control+v");
  await keyboard.press("h");
  await editor.select("sim");
  await editor.click('Remove "absent" from forces');
  const { sim, sim2, frizz } = await editor.savedNodes();
  assert.deepEqual([sim?.inputs, sim2?.inputs], [{ hair: "frizz" }, { hair: "frizz" }]);
  assert.deepEqual(frizz?.inputs, { hair: "hair" });

  const place = () => editor.labelled("Node roots").evaluate((node) => node.style.transform);
  const before = await place();
  await editor.page.reload();
  assert.equal(await place(), before);
});
