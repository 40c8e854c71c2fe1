// Building, viewing and simulating in a real browser.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Picture } from "../src/session/protocol";
import { Editor, graphText, GROOM, pointsIn, serveGraph, until } from "./support/editor";
import { dumpPoints, mane, scratchFolder } from "./support/mane";

function meanHeight(picture: Picture): number {
  const heights = pointsIn(picture).filter((_, at) => at % 3 === 1);
  return heights.reduce((sum, height) => sum + height) / heights.length;
}

test("a groom is built from nothing, simulated, tuned live, saved and run to the same bytes", async (t) => {
  const out = scratchFolder();
  const served = await serveGraph(t, undefined, "--out", out);
  const editor = await Editor.open(t, served);
  await editor.type("Last frame", 8);

  await editor.add("primitive", 60, 30);
  await editor.type("Segments", 8);
  await editor.add("scatter", 230, 30);
  await editor.type("Count", 40);
  await editor.wire("primitive.mesh", "scatter.mesh");
  await editor.add("grow", 400, 30);
  await editor.wire("scatter.roots", "grow.roots");
  await editor.type("Length", 12);
  await editor.see("40 strands");
  await until("hair is drawn", async () => (await editor.pixels()).warm > 200);

  await editor.add("primitive", 400, 140);
  await editor.labelled("Shape").selectOption("plane");
  await editor.type("Segments", 1);
  for (const axis of ["x", "z"]) await editor.type(`Size ${axis}`, 80);
  await editor.type("Center y", -18);
  await editor.add("write", 740, 30);
  await editor.type("Path", "hair.usda");
  await editor.add("moov", 570, 30);
  await editor.wire("grow.hair", "moov_physics.hair");
  await editor.wire("moov_physics.hair", "write.geometry");
  await editor.wire("primitive2.mesh", "moov_physics.collision_meshes");
  await editor.wire("primitive.mesh", "moov_physics.collision_meshes");
  await editor.labelled("Direct rod solve").check();
  await editor.type("Substep count", 10);
  await editor.type("Drag", 0.5);
  await editor.type("Bending stiffness", 1000);

  await editor.click("Play");
  await editor.picture("the shot has played", ({ frame }) => frame === 8);
  await editor.click("Pause");
  await editor.type("Frame", 8);
  await editor.page.getByTitle("Cached: 1 to 8").waitFor();

  // The clock stands at the last frame, so only a simulation that runs on can move the hair.
  await editor.click("Live");
  const stiff = meanHeight(await editor.picture("it is live", ({ live }) => live));
  await editor.type("Bending stiffness", 0.01);
  const fallen = await editor.picture(
    "the hair has fallen",
    (p) => p.live && meanHeight(p) < stiff - 3,
  );
  await editor.type("Bending stiffness", 1000);
  await editor.picture(
    "it has risen",
    (p) => p.live && p.id > fallen.id && meanHeight(p) > stiff - 0.5,
  );
  const live = editor.pictures.slice(editor.pictures.findIndex((picture) => picture.live));
  assert(live.every((picture) => picture.live && picture.frame === 8));
  const falling = live
    .map(meanHeight)
    .filter((height) => height < stiff - 0.05 && height > stiff - 3);
  assert(falling.length >= 2, "the hair moves on from where it was, without a jump");

  await editor.type("Bending stiffness", 0.5);
  await editor.click("Live");
  const nodes = await editor.savedNodes();
  assert.deepEqual(nodes.moov_physics?.inputs, {
    hair: "grow",
    collision_meshes: ["primitive2", "primitive"],
  });
  const exact = await editor.picture("the exact frame is back", (p) => !p.live && p.id > fallen.id);
  assert.deepEqual(pointsIn(exact), dumpPoints(served.file, "moov_physics", 8));

  await editor.click("Digest");
  const digest = await editor.labelled("Digest").textContent();
  assert.equal(
    `8 ${digest ?? ""}\n`,
    mane("dump", served.file, "moov_physics", "--frames", "8", "--digest"),
  );
  await editor.click("Run");
  await editor.see("The run is complete");
  mane("run", served.file, "--out", served.folder);
  assert.deepEqual(
    readFileSync(join(out, "hair.usda")),
    readFileSync(join(served.folder, "hair.usda")),
  );
});

test("nodes are wired, bypassed, renamed, moved and deleted, and each step can be undone", async (t) => {
  const text = graphText({
    ...GROOM,
    fuzz: { op: "frizz", inputs: { hair: "hair" } },
    tips: { op: "width", inputs: { hair: "fuzz" } },
  });
  const editor = await Editor.open(t, await serveGraph(t, text));
  await editor.labelled("Node tips").getByText(/\d ms/).waitFor();

  await editor.wire("ball.mesh", "fuzz.hair");
  await editor.see("fuzz.hair takes curves, not mesh");
  await editor.wire("tips.hair", "fuzz.hair");
  await editor.see("would make a cycle");
  assert(await editor.labelled("Undo").isDisabled());
  await editor.drag(editor.labelled("Input tips.hair"), { x: 600, y: 600 });
  assert.deepEqual((await editor.savedNodes()).tips, { op: "width" });
  await editor.click("Undo");

  await editor.select("fuzz");
  await editor.page.keyboard.press("b");
  await editor.type("Node name", "rough");
  await editor.drag(editor.labelled("Node rough").locator("strong"), { x: 500, y: 580 });
  const { rough, tips } = await editor.savedNodes();
  assert.deepEqual(Object.keys(rough ?? {}), ["op", "inputs", "bypass", "position"]);
  assert.deepEqual(tips, { op: "width", inputs: { hair: "rough" } });

  await editor.page.keyboard.press("Delete");
  assert.deepEqual((await editor.savedNodes()).tips?.inputs, { hair: "hair" });
  await editor.labelled("Wire from ball.mesh to roots.mesh").dispatchEvent("click");
  await editor.click("Delete");
  await editor.labelled("Node roots").getByRole("img", { name: /mesh/ }).waitFor();

  for (let step = 0; step < 5; step++) await editor.page.keyboard.press("Control+z");
  assert.equal(await editor.save(), text);
  await editor.click("Redo");
  await editor.select("fuzz");
  for (const key of ["c", "v", "d"]) await editor.page.keyboard.press(`Control+${key}`);
  const { fuzz, fuzz2, fuzz3 } = await editor.savedNodes();
  assert.deepEqual([fuzz?.bypass, fuzz2?.bypass, fuzz3?.inputs], [true, true, { hair: "hair" }]);
});

test("a plugin's operator gets a panel with help, keys, ramps and defaults", async (t) => {
  const plugins = scratchFolder();
  writeFileSync(join(plugins, "lift.py"), readFileSync("tests/support/lift.py"));
  const served = await serveGraph(
    t,
    graphText(GROOM, { frames: [1, 12], units: "mm" }),
    "--plugins",
    plugins,
  );
  const editor = await Editor.open(t, served);
  await editor.drag(editor.labelled("Output hair.hair"), { x: 730, y: 450 });
  await editor.type("Search operators", "raises strands");
  await editor.labelled("Height").hover();
  await editor.labelled("Help").getByText("How far the strands rise.").waitFor();

  await editor.click("Key Height");
  await editor.type("Frame", 11);
  await editor.type("Height", 12);
  await editor.type("Frame", 6);
  assert.equal(await editor.labelled("Height").inputValue(), "7");
  await editor.labelled("Height interpolation").selectOption("step");
  assert.deepEqual((await editor.savedNodes()).lift?.params, {
    height: {
      keys: [
        [1, 2],
        [11, 12],
      ],
      interpolation: "step",
    },
  });
  await editor.click("Reset Height");
  assert.equal((await editor.savedNodes()).lift?.params, undefined);

  await editor.labelled("Profile").click();
  await editor.type("Profile knot value", 0.25);
  assert.deepEqual((await editor.savedNodes()).lift?.params, {
    profile: [
      [0, 1],
      [0.5, 0.25],
      [1, 1],
    ],
  });
  await editor.select("hair");
  assert.equal(await editor.labelled("Length").inputValue(), "50");
});

test("a parameter that only binding reads offers no key, and its old keys can be removed", async (t) => {
  const scale = {
    keys: [
      [1, 2],
      [9, 4],
    ],
  };
  const frizz = { op: "frizz", inputs: { hair: "hair" }, params: { scale } };
  const editor = await Editor.open(t, await serveGraph(t, graphText({ ...GROOM, frizz })));
  const params = async () => (await editor.savedNodes()).frizz?.params;
  await editor.select("frizz");
  await editor.labelled("Key Amount").waitFor();
  assert.equal(await editor.labelled("Key Scale").count(), 0);
  assert.equal(await editor.labelled("Scale key 2").inputValue(), "4");

  await editor.click("Remove the key at frame 9");
  assert.deepEqual(await params(), { scale: { keys: [[1, 2]] } });
  await editor.click("Remove the key at frame 1");
  assert.deepEqual(await params(), { scale: 2 });
  assert.equal(await editor.labelled("Key Scale").count(), 0);

  await editor.page.keyboard.press("Control+z");
  await editor.labelled("Scale key 1").waitFor();
  await editor.type("Scale", 3);
  assert.deepEqual(await params(), { scale: 3 });
});

test("the viewport thins, colours and overlays what it shows", async (t) => {
  const params = {
    direct_rod_solve: true,
    substep_count: 10,
    bending_stiffness: 0.01,
    collide_with_base_mesh: true,
    use_cohesion: true,
    cohesion_capture_distance: 2,
    cohesion_break_distance: 9,
  };
  const sim = { op: "moov_physics", inputs: { hair: "hair" }, params };
  const editor = await Editor.open(
    t,
    await serveGraph(t, graphText({ ...GROOM, sim }, { frames: [1, 12], up: "z" })),
  );
  const turns = (what: string, test: (cold: number) => boolean) =>
    until(what, async () => test((await editor.pixels()).cold));
  await editor.labelled("Timeline").click({ position: { x: 400, y: 20 } });
  await editor.picture("a later frame is shown", ({ frame }) => frame > 6);

  for (const overlay of ["particles", "strain", "velocities", "contacts", "bonds"]) {
    await editor.click(overlay);
    await turns(`${overlay} are drawn`, (cold) => cold > 10);
    await editor.click(overlay);
    await turns(`${overlay} are gone`, (cold) => cold === 0);
  }
  await editor.labelled("Colour by").selectOption("id");
  await turns("each strand has a colour", (cold) => cold > 10);
  await editor.labelled("Colour by").selectOption("velocity");
  await editor.page.getByRole("figure", { name: "velocity" }).waitFor();
  await editor.labelled("Display density").selectOption("25%");
  await editor.see(/^\d+ of 40 strands/);
});
