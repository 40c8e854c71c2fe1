// A mesh's materials and a groom's own colour, by the viewport's pixels.
import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor, graphText, GROOM, serveGraph, until } from "./support/editor";

/** Its upper left is green, and its lower middle red. */
const IMAGE = "../tests/e2e/images/plain.tif";

/** Each face shows one spot of the image. */
const CARDS = `mtllib cards.mtl
v -9 0 0\nv 0 0 0\nv 0 9 0\nv 9 0 0\nvt 0.1 0.9\nvt 0.5 0.05
usemtl image\nf 1/1 2/1 3/1\nusemtl paint\nf 2/2 4/2 3/2\n`;

test("a mesh shows each material's image or colour, and follows their files", async (t) => {
  const cards = { op: "read_mesh", params: { path: "cards.obj", materials: true } };
  const served = await serveGraph(t, graphText({ cards }));
  const library = (image: string, paint: string) =>
    writeFileSync(
      join(served.folder, "cards.mtl"),
      `newmtl image\n${image}\nnewmtl paint\n${paint}`,
    );
  copyFileSync(IMAGE, join(served.folder, "plain.tif"));
  copyFileSync("../tests/operators/grooming/halves.jpg", join(served.folder, "halves.jpg"));
  library("map_Kd halves.jpg", "Kd 0 0 1");
  writeFileSync(join(served.folder, "cards.obj"), CARDS);
  const editor = await Editor.open(t, served);
  const shows = (what: string, check: (found: Awaited<ReturnType<Editor["pixels"]>>) => boolean) =>
    until(what, async () => check(await editor.pixels()));
  await shows("orange and blue", ({ warm, cold }) => warm > 500 && cold > 500);

  library("map_Kd plain.tif", "Kd 0.5");
  await shows("green", ({ warm, cold }) => warm === 0 && cold > 500);
  library("Kd 0.5", "map_Kd plain.tif");
  await shows("red", ({ warm, cold }) => cold === 0 && warm > 100);
  const images = editor.pictures
    .at(-1)
    ?.values[0]?.arrays.filter(({ name }) => name.startsWith("image:"));
  assert.deepEqual(
    images?.map(({ name }) => name),
    ["image:paint"],
  );
});

test("hair shows its own colour below a color node", async (t) => {
  const dyed = { op: "color", inputs: { hair: "hair" }, params: { color: [0, 0.3, 1] } };
  const editor = await Editor.open(t, await serveGraph(t, graphText({ ...GROOM, dyed })));
  await until("it is blue", async () => (await editor.pixels()).cold > 100);
  await editor.select("hair");
  await until("it is brown", async () => {
    const { warm, cold } = await editor.pixels();
    return warm > 100 && cold === 0;
  });
});
