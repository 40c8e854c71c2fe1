// An instance of a preset is one node with its own panel, and expressions are edited as text.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Editor, graphText, serveGraph } from "./support/editor";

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
});
