// The steps of docs/tutorial-brushes.md. With MANE_PICTURES set to a folder, it takes that page's
// pictures there.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Hand } from "./support/brushing";
import { Editor, pointsIn, serveGraph } from "./support/editor";
import { dumpPoints, mane } from "./support/mane";

const PICTURES = process.env.MANE_PICTURES;

interface Strands {
  offsets: number[];
  point: { P: [number, number, number][] };
  curve: { part: number[] };
}

function guidesIn(file: string) {
  const { offsets, point, curve } = JSON.parse(
    mane("dump", file, "sculpt", "--frames", "1"),
  ) as Strands;
  return offsets.slice(1).map((end, at) => ({
    root: point.P[offsets[at] ?? 0] ?? assert.fail(),
    tip: point.P[end - 1] ?? assert.fail(),
    part: curve.part[at],
  }));
}

test("a bob is painted, planted, combed, parted and cut on a bare head, simulated and rendered", async (t) => {
  const served = await serveGraph(t);
  copyFileSync("../graphs/assets/head.json", join(served.folder, "head.json"));
  const editor = await Editor.open(t, served);
  const { page } = editor;
  const hand = new Hand(page);
  // Without a graphics card, a coarse picture is much quicker.
  if (PICTURES) await page.setViewportSize({ width: 1280, height: 1000 });
  else await page.evaluate(() => Object.assign(window, { devicePixelRatio: 0.25 }));
  const settle = async (picture?: string) => {
    await editor.drawn();
    if (!PICTURES || !picture) return;
    await page.waitForTimeout(5000);
    const clip = picture === "simulate" ? undefined : { x: 0, y: 36, width: 900, height: 590 };
    await page.screenshot({ path: join(PICTURES, `brushes-${picture}.jpg`), quality: 80, clip });
  };
  const orbit = async (azimuth: number, elevation: number) => {
    await hand.orbit(azimuth, elevation);
    await settle();
  };

  await editor.type("Last frame", 6);
  await editor.add("read_mesh", 60, 40);
  await editor.type("Path", "head.json");
  await editor.labelled("Units").selectOption("m");
  await editor.see(/ faces$/);
  await editor.add("paint", 230, 40);
  await editor.wire("read_mesh.mesh", "paint.geometry");
  await editor.click("Paint");
  await settle();
  await hand.pan([0, -11]);
  await orbit(60.3, -13.9);

  await editor.labelled("Brush mirror").selectOption("x");
  await editor.labelled("Brush falloff").selectOption("constant");
  await hand.setRadius(3.2);
  await hand.stroke([-5.8, 5.6], [-2.5, 7], [1, 6], [4, 2.5], [4.6, -1], [3.2, -3.5]);
  await hand.stroke([-4.2, 4.6], [-1.5, 2.4], [1.2, 0.6], [2.4, -2.5], [2, 3], [-1, 5]);
  await settle("paint");

  await editor.add("sculpt", 400, 40);
  await editor.wire("paint.geometry", "sculpt.mesh");
  await editor.click("Plant");
  await editor.labelled("Brush within").selectOption("mask");
  await editor.type("Brush length", 22);
  await editor.type("Brush spacing", 1.2);
  await hand.setRadius(7);
  await hand.stroke([-6, 5], [-2, 6.5], [2, 5], [4, 1], [3, -3], [0, 1], [-4, 3]);
  await editor.see(/^\d{3} strands$/);
  await settle("plant");

  await editor.add("long_hair", 570, 40);
  await editor.type("Count", PICTURES ? 40_000 : 400);
  await editor.type("Density channel", "mask");
  await editor.type("Wave", 0.2);
  await editor.type("Clumping", 0.5);
  await editor.wire("paint.geometry", "long_hair.skin");
  await editor.wire("sculpt.hair", "long_hair.guides");
  await page.keyboard.press("p");
  await editor.select("sculpt");

  await editor.click("Comb");
  await editor.labelled("Brush falloff").selectOption("smooth");
  await hand.setRadius(14);
  await settle();
  await hand.stroke([-24, 18], [-8, 15], [6, 10], [9, -3], [5, -20]);
  await settle();
  await orbit(-90, 0);
  for (const x of [2, 8, 2]) await hand.stroke([x, 24], [x + 7, 11], [11, -2], [9, -22]);
  await settle("comb");

  await orbit(0, 60);
  await editor.click("Part");
  await page.keyboard.press("x");
  await hand.setRadius(3.5);
  await hand.stroke([-1.5, -5], [-1.5, -2], [-1.5, 1], [-1, 3.5]);
  await settle("part");

  await orbit(0, -60);
  await editor.click("Comb");
  await editor.click("Front only");
  await hand.setRadius(6);
  await hand.stroke([0, 3], [7, 0], [9, -6], [8, -18]);
  await hand.stroke([0, -3], [7, -4], [8, -18]);
  await editor.click("Front only");
  await editor.click("Cut");
  await hand.setRadius(8);
  await hand.stroke([-22, -17], [22, -17]);
  await orbit(-25, 10);
  await settle("cut");

  await editor.add("preview", 740, 40);
  await editor.type("Path", "bob.png");
  await editor.add("moov", 230, 150);
  await editor.labelled("Direct rod solve").check();
  await editor.type("Substep count", 10);
  await page.locator("summary", { hasText: "Meshes" }).click();
  await editor.labelled("Collide with base mesh").check();
  await editor.type("Particle radius", 0.4);
  await editor.add("adopt", 400, 150);
  await editor.labelled("Collide with base mesh").check();
  await editor.wire("long_hair.guides", "moov_physics.hair");
  await editor.wire("long_hair.hair", "adopt_guides.hair");
  await editor.wire("moov_physics.hair", "adopt_guides.guides");
  await editor.wire("adopt_guides.hair", "preview.geometry");
  await editor.wire("read_mesh.mesh", "preview.geometry");
  await editor.select("adopt_guides");
  await page.keyboard.press("p");
  await editor.type("Frame", 6);
  const isLast = ({ frame, values }: (typeof editor.pictures)[0]) =>
    frame === 6 && values[0]?.output === "adopt_guides";
  const shown = await editor.picture("it is simulated", isLast);
  await editor.save();
  await settle("simulate");

  mane("run", served.file, "--out", PICTURES ?? served.folder);
  assert.equal(
    readFileSync(join(PICTURES ?? served.folder, "bob.png"), "latin1").slice(1, 4),
    "PNG",
  );
  assert(
    pointsIn(shown).every((height, at) => at % 3 !== 1 || height > 141),
    "none is astray",
  );
  if (PICTURES) return;
  assert.deepEqual(pointsIn(shown), dumpPoints(served.file, "adopt_guides", 6));
  assert.notDeepEqual(pointsIn(shown), dumpPoints(served.file, "adopt_guides", 1));

  const guides = guidesIn(served.file);
  const share = (holds: (guide: (typeof guides)[0]) => boolean) =>
    guides.filter(holds).length / guides.length;
  assert.equal(
    share(({ root: [, y, z] }) => y < 159 && z > 5),
    0,
    "none grows on the face",
  );
  assert(share(({ root, tip }) => tip[1] < root[1]) > 0.95, "they are combed down");
  assert.equal(
    share(({ tip }) => tip[1] < 144),
    0,
    "they are cut",
  );
  assert.deepEqual(new Set(guides.map(({ part }) => part)), new Set([0, 101, 102]));
});
