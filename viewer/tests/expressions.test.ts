// Expressions and maps are edited where the value is.
import assert from "node:assert/strict";
import { test } from "node:test";
import { itemAt, print } from "../src/graph/json";
import { Editor, graphText, GROOM, serveGraph } from "./support/editor";
import { dumpPoints } from "./support/mane";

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
    inputs: { geometry: "hair" },
    params: { name: "m", source: "random" },
  };
  const served = await serveGraph(t, graphText({ ...GROOM, mask, NODE }));
  const editor = await Editor.open(t, served);
  const { keyboard } = editor.page;
  const saved = async (node = "shaped") =>
    print(itemAt((await editor.savedNodes())[node], ["params", "PARAM"]) ?? null);
  const points = () => dumpPoints(served.file, "shaped", 1).join();
  const plain = points();
  await editor.select("shaped");
  await editor.click("Vary LABEL along the strand or by an attribute");
  await editor.type("LABEL channel", "m");
  await editor.type("LABEL curve knot value", 0.5);
  const maps = `"channel": "m", "curve": [[0, 0.5], [1, 1]]`;
  assert.equal(await saved(), `{"value": USUAL, ${maps}}`);
  assert.notEqual(points(), plain);

  await editor.click("Key LABEL");
  await editor.type("Frame", 5);
  await editor.drag(editor.labelled("LABEL"), editor.labelled("Key LABEL"));
  assert.match(
    await saved(),
    /^{"value": {"keys": \[\[1, USUAL\], \[5, [\d.]+\]\]}, "channel": "m", "curve"/,
  );
  assert.equal(await editor.page.locator(".track .key").count(), 2);

  await editor.type("LABEL", "=rand(idd)");
  await editor.page.locator(`.code mark:text-is("idd")`).waitFor();
  await editor.type("LABEL", "rand(id)");
  await editor.click("Promote LABEL to a setting");
  await editor.see("reads attributes");
  await keyboard.press("Control+d");
  assert.equal(await saved("shaped2"), `{"value": {"expr": "rand(id)"}, ${maps}}`);
  await editor.type("LABEL", 0.25);
  await editor.click("Promote LABEL to a setting");
  await editor.click("Promote");
  await editor.type("LABEL channel", "");
  await editor.click("Reset LABEL curve");
  assert.equal(await saved("shaped2"), `{"expr": "$PARAM"}`);
});
