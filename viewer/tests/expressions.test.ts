// Expressions and maps are edited where the value is.
import assert from "node:assert/strict";
import { test } from "node:test";
import { print } from "../src/graph/json";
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
