// Expressions and maps are edited where the value is.
import assert from "node:assert/strict";
import { test } from "node:test";
import { itemAt, print } from "../src/graph/json";
import { Editor, graphText, GROOM, serveGraph } from "./support/editor";
import { digest, dumpPoints } from "./support/mane";

test("a number or vector becomes an expression and back, and errors are marked", async (t) => {
  const tall = { op: "expression", inputs: { geometry: "hair" }, params: { name: "t", expr: "1" } };
  const served = await serveGraph(t, graphText({ ...GROOM, tall }));
  const editor = await Editor.open(t, served);
  const { keyboard } = editor.page;
  const saved = async (node: string) => print((await editor.savedNodes())[node]?.params ?? null);
  const marked = (word: string) => editor.page.locator(`.code mark:text-is("${word}")`).waitFor();
  await editor.select("ball");
  await editor.labelled("Center y").click();
  await keyboard.type("=2 * fram\n");
  await marked("fram");
  await editor.page.locator(".fault").click();
  await keyboard.type("time + ");
  for (let letter = 0; letter < 4; letter++) await keyboard.press("ArrowRight");
  await keyboard.type("e\n");
  await editor.labelled("Segments").click();
  await keyboard.type("=9");
  await keyboard.press("Escape");
  assert.equal(
    await saved("ball"),
    `{"segments": 8, "center": {"expr": "[0, 2 * time + frame, 0]"}}`,
  );
  const [first, second] = [1, 2].map((frame) => dumpPoints(served.file, "ball", frame)[1] ?? 0);
  assert(Math.abs((second ?? 0) - (first ?? 0) - 1 - 2 / 24) < 1e-5);
  await editor.type("Center", "[1, 2, 3]");
  await editor.type("Segments", "= 3 + 4");
  assert.equal(await saved("ball"), `{"segments": {"expr": "3 + 4"}, "center": [1, 2, 3]}`);
  await editor.click("End the expression of Segments");
  await editor.type("Segments", 5);
  assert.equal(await saved("ball"), `{"segments": 5, "center": [1, 2, 3]}`);

  await editor.select("tall");
  await editor.type("Expr", "a = 2;\na * P.y + idd");
  await marked("idd");
  await editor.see(/line 2, column 11: unknown name/);
  await editor.type("Expr", "3");
  assert.equal(await saved("tall"), `{"name": "t", "expr": "3"}`);
});

test("an amount keeps its maps while it is dragged, keyed, computed, promoted and copied", async (t) => {
  const mask = {
    op: "channel",
    inputs: { geometry: "roots" },
    params: { name: "m", source: "random" },
  };
  const shaped = { op: "grow", inputs: { roots: "mask" } };
  const served = await serveGraph(t, graphText({ ...GROOM, mask, shaped }));
  const editor = await Editor.open(t, served);
  const { keyboard } = editor.page;
  const saved = async (node = "shaped") =>
    print(itemAt((await editor.savedNodes())[node], ["params", "width"]) ?? null);
  const result = () => digest(served.file, "shaped");
  const plain = result();
  await editor.select("shaped");
  await editor.click("Vary Width along the strand or by an attribute");
  await editor.type("Width channel", "m");
  await editor.type("Width curve knot value", 0.5);
  const maps = `"channel": "m", "curve": [[0, 0.5], [1, 1]]`;
  assert.equal(await saved(), `{"value": 0.01, ${maps}}`);
  assert.notEqual(result(), plain);

  await editor.click("Key Width");
  await editor.type("Frame", 5);
  await editor.drag(editor.labelled("Width"), editor.labelled("Key Width"));
  assert.match(
    await saved(),
    /^{"value": {"keys": \[\[1, 0.01\], \[5, [\d.]+\]\]}, "channel": "m", "curve"/,
  );
  assert.equal(await editor.page.locator(".track .key").count(), 2);

  await editor.type("Width", "=rand(idd)");
  await editor.page.locator(`.code mark:text-is("idd")`).waitFor();
  await editor.type("Width", "rand(id)");
  await editor.click("Promote Width to a setting");
  await editor.see("reads attributes");
  await keyboard.press("Control+d");
  assert.equal(await saved("shaped2"), `{"value": {"expr": "rand(id)"}, ${maps}}`);
  await editor.type("Width", 0.25);
  await editor.click("Promote Width to a setting");
  await editor.click("Promote");
  await editor.type("Width channel", "");
  await editor.click("Reset Width curve");
  assert.equal(await saved("shaped2"), `{"expr": "$width"}`);
});
