// Unsaved work through kills, reloads and changes on disk; runs through edits and reloads.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor, graphText, GROOM, serveGraph, until } from "./support/editor";
import { killServer, serve } from "./support/mane";
import { chooser } from "./support/random";

const withHair = (params: Record<string, number>, more = {}) =>
  graphText({ ...GROOM, hair: { ...GROOM.hair, params }, ...more });

test("edits and conflicts come back after kill -9, and the old tab says it is cut off", async (t) => {
  const served = await serveGraph(t, withHair({ length: 10 }));
  const old = await Editor.open(t, served);
  await old.select("hair");
  await old.type("Length", 12);
  writeFileSync(served.file, withHair({ length: 20 }));
  await old.labelled("Conflict in hair.length").waitFor();
  await old.click("Undo");
  assert.equal(await old.labelled("Length").inputValue(), "20");
  await until("nothing is unsaved", () => readdirSync(served.folder).length === 1);
  await old.click("Redo");
  await old.journalled('"length": 12');
  await killServer(served.url);

  const editor = await Editor.open(t, { ...served, url: await serve(t, served.file) });
  await editor.see("not saved last time");
  const sides = editor.labelled("Conflict in hair.length").locator("code");
  assert.deepEqual(await sides.allTextContents(), ["12", "20"]);
  await editor.click("Save");
  await editor.see("hair.length: 12 replaces 20");
  await editor.click("Cancel");
  await editor.click("Discard");
  await editor.page.locator(".unsaved").waitFor({ state: "detached" });
  await editor.click("Undo");
  await editor.click("Keep mine");
  assert.equal(await editor.save(), withHair({ length: 12 }));
  assert.deepEqual(readdirSync(served.folder), ["graph.json"]);
  await old.see(/cannot reconnect.*it offers your edits/);
});

test("a broken file is no base, and both sides' new nodes stay", async (t) => {
  const served = await serveGraph(t, withHair({ length: 10 }));
  const editor = await Editor.open(t, served);
  await editor.select("hair");
  await editor.type("Length", 12);
  await editor.save();
  writeFileSync(served.file, "{ half");
  await editor.see("cannot be read");
  await editor.click("Undo");
  await editor.add("frizz", 700, 20);
  await editor.journalled("frizz");
  await editor.page.reload();
  await editor.see("cannot be read");
  const frizz = { op: "frizz", note: "theirs" };
  writeFileSync(served.file, withHair({ length: 12, seed: 3 }, { frizz }));
  await editor.labelled("Node frizz2").waitFor();
  assert.equal(await editor.page.getByText("cannot be read").count(), 0);
  const nodes = await editor.savedNodes();
  assert.deepEqual([nodes.hair?.params, nodes.frizz], [{ length: 10, seed: 3 }, frizz]);
  assert.equal(nodes.frizz2?.op, "frizz");
});

test("a seeded interleaving of edits, undo, reloads and kills loses nothing", async (t) => {
  const served = await serveGraph(t, withHair({ length: 1, seed: 1 }));
  const editor = await Editor.open(t, served);
  let [url, length, seed] = [served.url, 1, 1];
  const reopen = async () => {
    await editor.page.goto(url.href);
    await editor.select("hair");
  };
  const edit = async () => {
    await editor.type("Length", ++length);
    await editor.journalled(`"length": ${length}`);
  };
  const actions: (() => unknown)[] = [
    edit,
    () => writeFileSync(served.file, withHair({ length: 1, seed: ++seed })),
    async () => {
      await editor.type("Length", 99);
      await editor.journalled(`"length": 99`);
      await editor.click("Undo");
      await editor.journalled(`"length": ${length}`);
    },
    reopen,
    async () => {
      await killServer(url);
      url = await serve(t, served.file);
      await reopen();
    },
  ];
  await editor.select("hair");
  await edit();
  const choose = chooser(16);
  for (let left = [...actions, ...actions]; left.length;) {
    const next = choose([...left.keys()]);
    await left[next]?.();
    left = left.toSpliced(next, 1);
  }
  await until(
    "the disk's seed is in",
    async () => (await editor.labelled("Seed").inputValue()) === "3",
  );
  assert.equal(await editor.save(), withHair({ length: 4, seed: 3 }));
});

test("a run outlasts a double click, an edit and a reload, and lists its files", async (t) => {
  const nodes = {
    ...GROOM,
    sim: { op: "moov_physics", inputs: { hair: "hair" } },
    out: { op: "write", inputs: { geometry: "sim" }, params: { path: "hair.usda" } },
  };
  const served = await serveGraph(t, graphText(nodes, { frames: [1, 900_000] }), "--threads", "1");
  const editor = await Editor.open(t, served);
  await editor.page.getByRole("button", { name: "Run", exact: true }).dblclick();
  await editor.type("Last frame", 2);
  await editor.save();
  await editor.page.reload();
  await editor.page.locator('progress[max="900000"]').waitFor();
  await editor.click("Cancel");
  await editor.see("The run was cancelled");
  await editor.click("Run");
  await editor.see("The run is complete");
  const written = await editor.labelled("Files written").textContent();
  assert.equal(written, join(served.folder, "hair.usda"));
  assert.match(readFileSync(written, "utf8"), /^#usda/);
  assert.equal(await editor.page.getByText("cancelled").count(), 0);
});
