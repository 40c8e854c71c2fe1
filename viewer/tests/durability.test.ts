// Unsaved work through kills, reloads and changes on disk; runs through edits and reloads.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor, graphText, GROOM, serveGraph, until } from "./support/editor";
import { killServer, scratchFolder, serve } from "./support/mane";
import { Relay } from "./support/relay";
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
      await reopen();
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
  await editor.drag(editor.labelled("Node sim").locator("strong"), { x: 500, y: 580 });
  await editor.type("Last frame", 2);
  assert((await editor.savedNodes()).sim?.position);
  await editor.page.reload();
  await editor.page.locator('progress[max="900000"]').waitFor();
  await editor.click("Cancel");
  await editor.see("The run was cancelled");
  await editor.select("out");
  await editor.type("Path", "hair.nothing");
  await editor.click("Run");
  await editor.see("The run stopped");
  await editor.labelled("Path").fill("hair.usda");
  await editor.click("Run");
  await editor.see("The run is complete");
  const written = await editor.labelled("Files written").textContent();
  assert.equal(written, join(served.folder, "hair.usda"));
  assert.match(readFileSync(written, "utf8"), /^#usda/);
  assert.equal(await editor.page.getByText(/cancelled|stopped/).count(), 0);

  await editor.type("Last frame", 900_000);
  await editor.click("Run");
  await editor.page.locator("progress").waitFor();
  await killServer(served.url);
  await editor.page.locator("progress").waitFor({ state: "detached" });
});

test("the edits of several sittings add up through ordinary stops", async (t) => {
  const served = await serveGraph(t, withHair({ length: 10, seed: 1 }));
  const editor = await Editor.open(t, served);
  let url = served.url;
  for (const label of ["Length", "Seed"]) {
    await editor.select("hair");
    await editor.type(label, 12);
    await editor.journalled(`"${label.toLowerCase()}": 12`);
    await killServer(url, "SIGINT");
    url = await serve(t, served.file);
    await editor.page.goto(url.href);
    await editor.see("not saved last time");
  }
  await editor.click("Keep");
  await editor.page.reload();
  await editor.select("hair");
  assert.equal(await editor.page.getByText("not saved last time").count(), 0);
  assert.equal(await editor.save(), withHair({ length: 12, seed: 12 }));
  assert.deepEqual(readdirSync(served.folder), ["graph.json"]);
});

test("history outlasts a broken file and a reload, as does what was not yet sent", async (t) => {
  const served = await serveGraph(t, withHair({ length: 10, seed: 1 }));
  const relay = new Relay();
  const editor = await Editor.open(t, { ...served, url: await relay.open(t, served.url) });
  await editor.select("hair");
  await editor.type("Length", 11);
  await editor.save();
  writeFileSync(served.file, "{ half");
  await editor.see("cannot be read");
  assert.equal(await editor.labelled("Length").inputValue(), "11");
  writeFileSync(served.file, withHair({ length: 11, seed: 2 }));
  await editor.gone("cannot be read");

  // Without a receipt for the first edit, the page holds back the next.
  relay.stall();
  await editor.type("Length", 12);
  await editor.labelled("Length").fill("13");
  await editor.page.reload();
  await editor.journalled('"length": 13');
  for (const length of [13, 12, 11]) {
    assert.equal(await editor.save(), withHair({ length, seed: 2 }));
    await editor.click("Undo");
  }
  assert.equal(await editor.save(), withHair({ length: 10, seed: 2 }));
  await editor.page.reload();
  await editor.click("Redo");
  assert.equal(await editor.save(), withHair({ length: 11, seed: 2 }));
});

test("an unrelated node is no rename, and typing stays with a node that is renamed", async (t) => {
  const write = (path: string) => ({ op: "write", inputs: { geometry: "hair" }, params: { path } });
  const served = await serveGraph(t, graphText({ ...GROOM, old: write("a.usda") }));
  const editor = await Editor.open(t, served);
  await editor.select("old");
  await editor.page.keyboard.press("b");
  writeFileSync(served.file, graphText({ ...GROOM, fresh: write("b.usda") }));
  await editor.labelled("Conflict in old").getByText("removed").waitFor();
  await editor.click("Keep mine");
  const { old, fresh } = await editor.savedNodes();
  assert.deepEqual([old, fresh], [{ ...write("a.usda"), bypass: true }, write("b.usda")]);

  const changeFile = (from: string, to: string) =>
    writeFileSync(served.file, readFileSync(served.file, "utf8").replace(from, to));
  await editor.select("fresh");
  await editor.labelled("Path").fill("c.usda");
  changeFile('"fresh"', '"named"');
  await editor.labelled("Node named").waitFor();
  assert.deepEqual((await editor.savedNodes()).named, write("c.usda"));

  await editor.add("frizz", 700, 10);
  await editor.labelled("Amount").fill("7");
  changeFile('"named"', '"frizz": {"op": "frizz"}, "named"');
  await editor.labelled("Node frizz2").waitFor();
  const { frizz, frizz2 } = await editor.savedNodes();
  assert.deepEqual([frizz?.params, frizz2?.params], [undefined, { amount: 7 }]);
});

test("an operator that cannot be interrupted holds up no edit and no save", async (t) => {
  const [plugins, signs] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(plugins, "stall.py"), readFileSync("tests/support/stall.py"));
  const stall = { op: "stall", inputs: { hair: "hair" }, params: { folder: signs } };
  const served = await serveGraph(t, withHair({ length: 10 }, { stall }), "--plugins", plugins);
  try {
    const editor = await Editor.open(t, served);
    await until("it is at work", () => existsSync(join(signs, "began")));
    await editor.select("hair");
    await editor.type("Length", 12);
    assert.equal(await editor.save(), withHair({ length: 12 }, { stall }));
    await editor.add("read_mesh", 700, 10);
    await editor.type("Path", join(signs, "outside.obj"));
    await editor.click("Save");
    await editor.see(/was not saved.*outside the graph's folder/);
  } finally {
    writeFileSync(join(signs, "may end"), "");
  }
});
