// The page shows what is so now, of whole values.
import assert from "node:assert/strict";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor, graphText, GROOM, pointsIn, serveGraph, until } from "./support/editor";
import { scratchFolder } from "./support/mane";
import { Relay } from "./support/relay";

const triangle = (size: number) => `v 0 0 0\nv ${size} 0 0\nv 0 ${size} 0\nf 1 2 3\n`;

test("the viewport follows the selection, with each preview's colour", async (t) => {
  const preview = { op: "preview", inputs: { geometry: ["hair"] } };
  const hair_color = {
    keys: [
      [1, [0, 0, 1]],
      [9, [1, 0, 0]],
    ],
  };
  const nodes = {
    ...GROOM,
    brown: preview,
    blue: { ...preview, params: { hair_color } },
  };
  const editor = await Editor.open(
    t,
    await serveGraph(t, graphText(nodes), "--set", "roots.count=70"),
  );
  const shows = (name: string) => editor.page.locator(".readout strong").getByText(name).waitFor();
  const turns = (hue: "warm" | "cold") =>
    until(`it is ${hue}`, async () => {
      const counts = await editor.pixels();
      return counts[hue] > 100 && counts[hue === "warm" ? "cold" : "warm"] === 0;
    });
  await turns("cold");
  await editor.select("brown");
  await turns("warm");

  await editor.page.keyboard.press("p");
  await editor.select("ball");
  await editor.click("Let the viewport follow the selection");
  await shows("ball");
  await editor.click("Live");
  await editor.select("roots");
  await editor.click("Live");
  await shows("roots");
  assert.equal(await editor.labelled("Count").inputValue(), "70");
  assert(await editor.labelled("Count").isDisabled());
});

test("errors and digests last only as long as their cause, and files can be browsed for", async (t) => {
  const [cast, elsewhere] = [scratchFolder(), scratchFolder()];
  for (const folder of [cast, elsewhere]) writeFileSync(join(folder, "fox.obj"), triangle(1));
  const nodes = (path: string) => ({
    ...GROOM,
    both: { op: "merge", inputs: { geometry: ["hair", "ball"] } },
    shape: { op: "read_mesh", params: { path } },
  });
  const served = await serveGraph(t, graphText(nodes("absent.obj")), "--browse", cast);
  const editor = await Editor.open(t, served);
  await editor.see("2 problems");
  await editor.see("cannot merge curves with mesh");
  writeFileSync(join(served.folder, "absent.obj"), triangle(1));
  await editor.see("1 problem");

  await editor.select("shape");
  await editor.type("Path", join(elsewhere, "fox.obj"));
  await editor.see("outside the graph's folder");
  writeFileSync(served.file, graphText(nodes(join(elsewhere, "fox.obj"))));
  await editor.gone("outside the graph's folder");

  await editor.click("Browse for Path");
  await editor.page.getByTitle(cast).click();
  await editor.click("fox.obj");
  chmodSync(served.file, 0o444);
  await editor.click("Save");
  await editor.see("was not saved");
  chmodSync(served.file, 0o644);
  assert.deepEqual((await editor.savedNodes()).shape?.params, { path: join(cast, "fox.obj") });
  await editor.gone("was not saved");

  await editor.click("Digest");
  await editor.labelled("Digest").waitFor();
  writeFileSync(join(cast, "fox.obj"), triangle(200));
  await editor.labelled("Digest").waitFor({ state: "detached" });
});

test("a groom stays in sight when its size changes, and each groom has its skin", async (t) => {
  const shot = (size: number) => {
    const ball = { op: "primitive", params: { segments: 8, size: 10 * size } };
    const hair = { ...GROOM.hair, params: { length: 5 * size } };
    const other = {
      op: "transform",
      inputs: { geometry: "hair" },
      params: { translate: [30 * size, 0, 0] },
    };
    const floor = { op: "primitive", params: { shape: "plane", size, center: [0, -9 * size, 0] } };
    const params = { hair_color: [0.8, 0.4, 0.1], mesh_color: [0, 0, 1] };
    const out = { op: "preview", inputs: { geometry: ["hair", "other", "floor"] }, params };
    return graphText({ ...GROOM, ball, hair, other, floor, out });
  };
  const served = await serveGraph(t, shot(1));
  const editor = await Editor.open(t, served);
  const skins = () =>
    until("two skins are drawn", async () => {
      const { cold, coldOnLeft } = await editor.pixels();
      return coldOnLeft > 1000 && cold - coldOnLeft > 1000;
    });
  await skins();
  writeFileSync(served.file, shot(0.01));
  await editor.picture("it has shrunk", (picture) => Math.max(...pointsIn(picture)) < 1);
  await editor.drawn();
  await skins();
});

test("the viewport is busy from an edit until its picture", async (t) => {
  const [relay, served] = [new Relay(), await serveGraph(t, graphText(GROOM))];
  const editor = await Editor.open(t, { ...served, url: await relay.open(t, served.url) });
  await editor.select("roots");
  await editor.drawn();
  relay.stall();
  await editor.type("Count", 25);
  await editor.see("unsaved");
  assert.equal(await editor.labelled("Viewport").getAttribute("aria-busy"), "true");
  relay.resume();
  await editor.drawn();
  assert.equal(pointsIn(editor.pictures.at(-1)).length, 3 * 25);
});
