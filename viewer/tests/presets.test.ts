// Instances of presets are added, entered and made, and parameters become settings.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { print } from "../src/graph/json";
import { Editor, graphText, GROOM, pointsIn, serveGraph } from "./support/editor";
import { digest, dumpPoints } from "./support/mane";

function fur(label: string): string {
  return JSON.stringify({
    mane: 1,
    interface: {
      inputs: { skin: { type: "mesh" } },
      outputs: { hair: "stems" },
      params: { size: { type: "float", default: 4, label }, count: { type: "int", default: 9 } },
    },
    nodes: {
      roots: { op: "scatter", inputs: { mesh: "$skin" }, params: { count: { expr: "$count" } } },
      stems: { op: "grow", inputs: { roots: "roots" }, params: { length: { expr: "$size" } } },
    },
  });
}

test("an instance is shown, edited and saved, and follows its file", async (t) => {
  const coat = {
    preset: "fur.json",
    inputs: { skin: "ball" },
    params: { size: { expr: "1 + time" } },
    overrides: { "stems.point_count": 3 },
  };
  const bare = { op: "grow", inputs: { roots: "coat/roots" } };
  const served = await serveGraph(t, graphText({ ball: { op: "primitive" }, coat, bare }));
  const file = join(dirname(served.file), "fur.json");
  writeFileSync(file, fur("Size"));
  const editor = await Editor.open(t, served);
  await editor.labelled("Output coat.hair").waitFor();
  await editor.labelled("Wire from coat./roots to bare.roots").waitFor({ state: "attached" });
  await editor.select("coat");
  await editor.picture("the coat", ({ values }) => values.some(({ output }) => output === "coat"));
  assert.equal(await editor.labelled("Size").inputValue(), "1 + time");

  await editor.type("Size", "2 * fram");
  await editor.see(/column 5: unknown name "fram"/);
  await editor.type("Size", "2 * frame");
  await editor.type("Count", 20);
  await editor.type("Node name", "pelt");
  const saved = await editor.savedNodes();
  const params = { size: { expr: "2 * frame" }, count: 20 };
  assert.deepEqual(JSON.parse(JSON.stringify({ ...saved.pelt, position: undefined })), {
    ...coat,
    params,
  });
  assert.equal(JSON.stringify(saved.bare?.inputs), `{"roots":"pelt/roots"}`);

  writeFileSync(file, fur("Reach"));
  await editor.type("Reach", 5);
  assert.equal(JSON.stringify((await editor.savedNodes()).pelt?.params), `{"size":5,"count":20}`);

  await editor.labelled("Count").fill("7");
  writeFileSync(file, "{");
  await editor.see("unsaved");
  assert.equal(JSON.stringify((await editor.savedNodes()).pelt?.params), `{"size":5,"count":7}`);
});

const PELT = JSON.stringify({
  mane: 1,
  scene: { units: "mm" },
  interface: { inputs: { skin: { type: "mesh" } }, outputs: { hair: "rough" } },
  nodes: {
    fur: { preset: "fur.json", inputs: { skin: "$skin" }, overrides: { "stems.point_count": 4 } },
    rough: { op: "frizz", inputs: { hair: "fur" }, params: { amount: 5 } },
  },
});

test("presets are added from the menu and entered, where edits are overrides", async (t) => {
  const served = await serveGraph(t, graphText({ ball: { ...GROOM.ball, position: [0, 0] } }));
  writeFileSync(join(served.folder, "fur.json"), fur("Size"));
  writeFileSync(join(served.folder, "pelt.json"), PELT);
  const editor = await Editor.open(t, served);
  const { keyboard } = editor.page;
  await editor.drag(editor.labelled("Output ball.mesh"), { x: 650, y: 480 });
  await editor.page.getByRole("option", { name: "short_fur" }).waitFor();
  await editor.type("Search operators", "pelt");
  await editor.click("Enter pelt");
  assert.equal(await editor.labelled("Amount").inputValue(), "0.5");
  await editor.type("Amount", 2);
  await keyboard.press("Delete");
  await editor.see(/only values can be overridden/);
  await editor.labelled("Node pelt/fur").locator("strong").dblclick();
  assert.equal(await editor.labelled("Point count").inputValue(), "4");
  await editor.type("Point count", 3);
  await editor.type("Length", "2 * $sise");
  await editor.page.locator(".fault").getByText("column 5").waitFor();
  await editor.click("Reset Length");
  assert.equal(await editor.page.locator(".row.overridden").count(), 1);
  const { pelt } = await editor.savedNodes();
  assert.deepEqual([pelt?.preset, pelt?.inputs], ["pelt.json", { skin: "ball" }]);
  assert.deepEqual(pelt?.overrides, { "rough.amount": 2, "fur/stems.point_count": 3 });
  const expected = dumpPoints(served.file, "pelt/fur/stems", 1).join();
  await editor.picture("the inner node", (picture) => pointsIn(picture).join() === expected);

  await keyboard.press("u");
  await editor.select("pelt/rough");
  await keyboard.press("b");
  writeFileSync(join(served.folder, "pelt.json"), PELT.replace(`"amount":5`, `"seed":8`));
  await editor.page.locator('[aria-label="Seed"][value="8"]').waitFor();
  await editor.click("graph.json");
  await editor.click("Reset fur/stems.point_count");
  await keyboard.press("Control+c");
  await keyboard.press("Control+v");
  const { pelt2 } = await editor.savedNodes();
  assert.deepEqual(pelt2?.overrides, { "rough.amount": 2, "rough.bypass": true });
});

test("parameters are promoted, and nodes collapsed, with the same result", async (t) => {
  const nodes = { ...GROOM, frizz: { op: "frizz", inputs: { hair: "hair" } } };
  const served = await serveGraph(t, graphText(nodes));
  const [taken, made] = [join(served.folder, "taken.json"), join(served.folder, "coat.json")];
  writeFileSync(taken, "mine");
  const before = digest(served.file, "frizz");
  const editor = await Editor.open(t, served);
  const { keyboard } = editor.page;
  await editor.select("roots");
  await editor.click("Promote Count to a setting");
  await editor.type("Setting name", "strands");
  await editor.select("ball");
  await keyboard.press("Escape");
  await editor.click("Define Strands");
  await editor.type("Name of strands", "hairs");
  await editor.type("Group of hairs", "Coat");
  await editor.type("Hairs", 30);
  const promoted = await editor.save();
  assert.equal(dumpPoints(served.file, "roots", 1).length, 3 * 30);
  await editor.type("Hairs", 40);

  await editor.select("roots");
  await editor
    .labelled("Node hair")
    .locator("strong")
    .click({ modifiers: ["Control"] });
  await keyboard.press("Control+g");
  await editor.type("Preset file", "taken");
  await editor.see("The file exists");
  await editor.type("Preset file", "coat");
  await editor.labelled("Output coat.hair").waitFor();
  await editor.page.locator("summary", { hasText: "Coat" }).waitFor();
  assert.deepEqual(Object.keys(await editor.savedNodes()), ["ball", "frizz", "coat"]);
  assert.equal(digest(served.file, "frizz"), before);
  assert.equal(readFileSync(taken, "utf8"), "mine");

  const preset = readFileSync(made, "utf8");
  await keyboard.press("i");
  await editor.type("Length", 3);
  await editor.save();
  const shorter = digest(served.file, "frizz");
  await editor.click("Promote Length to a setting");
  await editor.click("Promote");
  await editor.see("coat2.json: edits here");
  const { coat } = await editor.savedNodes();
  const { preset: file, params, overrides } = coat ?? {};
  assert.equal(
    print({ file, params, overrides }),
    `{"file": "coat2.json", "params": {"length": 3}}`,
  );
  assert.equal(digest(served.file, "frizz"), shorter);
  assert.equal(readFileSync(made, "utf8"), preset);

  for (let step = 0; step < 4; step++) await editor.click("Undo");
  await editor.labelled("Node roots").waitFor();
  assert.equal(await editor.save(), promoted);
  assert(existsSync(made));
});
