// The graph's file, and a connection that is not to be relied on.
import assert from "node:assert/strict";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor, graphText, GROOM, pointsIn, serveGraph, until } from "./support/editor";
import { Relay } from "./support/relay";

const COMMENTED = `// A ball of fur
{"mane": 1, "nodes": {
  "ball": {"params": {"size": 10.0, "segments": 8}, "op": "primitive", "note": "the skin"},
  "roots": {"op": "scatter", "inputs": {"mesh": "ball"}, "params": {"count": 40}}, // few
  "hair": {"op": "grow", "inputs": {"roots": "roots"}, "params": {"length": 5 /* short */}},
}}
`;

/** As editors save. */
function replaceFile(file: string, text: string): void {
  writeFileSync(`${file}.new`, text);
  renameSync(`${file}.new`, file);
}

test("saving keeps comments, and a change on disk joins unsaved edits", async (t) => {
  const served = await serveGraph(t, COMMENTED);
  const editor = await Editor.open(t, served);
  await editor.select("hair");
  await editor.page.keyboard.press("Delete");
  await editor.page.getByRole("dialog").getByText("/* short */").waitFor();
  await editor.click("Cancel");
  await editor.type("Length", 7);

  replaceFile(served.file, COMMENTED.replace("40", "30"));
  await editor.see("30 strands");
  await editor.click("Undo");
  assert.equal(await editor.save(), COMMENTED.replace("40", "30"));
  await editor.click("Redo");
  await editor.see("unsaved");
  await editor.click("Digest");
  await editor.labelled("Digest").waitFor();
  await editor.page.reload();
  await editor.see("unsaved");
  assert.equal(await editor.save(), COMMENTED.replace("40", "30").replace("5 /*", "7 /*"));

  await editor.select("hair");
  await editor.type("Length", 8);
  replaceFile(served.file, "{ half typed");
  await editor.see("cannot be read");
  await editor.click("Save");
  await editor.page.getByRole("dialog").getByText("Replace graph.json?").waitFor();
  assert.equal(readFileSync(served.file, "utf8"), "{ half typed");
});

test("a changed input file is shown anew", async (t) => {
  const served = await serveGraph(
    t,
    graphText({ shape: { op: "read_mesh", params: { path: "shape.obj" } } }),
  );
  const triangle = (height: number) => `v 0 0 0\nv 1 0 0\nv 0 ${height} 0\nf 1 2 3\n`;
  writeFileSync(join(served.folder, "shape.obj"), triangle(1));
  const editor = await Editor.open(t, served);
  await editor.picture("the mesh is shown", (picture) => pointsIn(picture)[7] === 1);
  replaceFile(join(served.folder, "shape.obj"), triangle(2));
  await editor.picture("the new mesh is shown", (picture) => pointsIn(picture)[7] === 2);
});

test("edits made while the connection is down are kept, with what changed on disk", async (t) => {
  const served = await serveGraph(t, COMMENTED);
  const relay = new Relay();
  const editor = await Editor.open(t, { ...served, url: await relay.open(t, served.url) });
  await editor.see("40 strands");
  relay.cut();
  await editor.see("Connection lost");
  await editor.select("roots");
  await editor.type("Count", 25);
  await editor.click("Save");
  await editor.see("was not saved");
  const [download] = await Promise.all([
    editor.page.waitForEvent("download"),
    editor.click("Download the graph"),
  ]);
  assert.equal(readFileSync(await download.path(), "utf8"), COMMENTED.replace("40", "25"));
  replaceFile(served.file, COMMENTED.replace("10.0", "12"));
  relay.mend();
  await editor.see("25 roots");
  await editor.select("ball");
  await until(
    "the disk's size is in",
    async () => (await editor.labelled("Size x").inputValue()) === "12",
  );
  assert.equal(await editor.save(), COMMENTED.replace("40", "25").replace("10.0", "12"));
});

test("a slow page holds up no other, stays usable, and gets no backlog", async (t) => {
  const served = await serveGraph(t, graphText(GROOM));
  const relay = new Relay();
  const slow = await Editor.open(t, { ...served, url: await relay.open(t, served.url) });
  await slow.see("40 strands");
  relay.stall();
  const [seen, sent] = [slow.pictures.length, slow.sent.length];
  await slow.select("roots");
  for (const count of [11, 12, 13, 14]) await slow.type("Count", count);
  await slow.click("Play");
  assert.equal(slow.sent.slice(sent).filter(({ type }) => type === "edit").length, 1);

  const other = await Editor.open(t, served);
  await other.click("Play");
  await other.picture("the other page has played", ({ frame }) => frame === 12);
  await other.click("Pause");
  await slow.click("Pause");
  relay.resume();
  await slow.see("14 roots");
  await other.see("14 strands");
  assert(slow.pictures.length - seen <= 4);

  // Catching up on the other page's edits must not take that page back to the first of them.
  relay.stall();
  await other.select("roots");
  for (const count of [21, 22]) {
    await other.type("Count", count);
    await other.see(`${count} roots`);
  }
  const caughtUp = slow.sent.length;
  relay.resume();
  await slow.see("22 roots");
  assert(slow.sent.slice(caughtUp).every((message) => !("text" in message)));
});
