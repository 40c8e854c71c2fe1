// What everyday work needs: the keyboard, suggestions, framing, and large graphs.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import type { Json } from "../src/graph/json";
import { Editor, graphText, GROOM, serveGraph, until } from "./support/editor";

const DATA = process.env.MANE_TEST_DATA ?? "../../shared/data";

function optionsOf(list: Locator): Promise<string[]> {
  return list.locator("option").evaluateAll((all: HTMLOptionElement[]) => all.map((o) => o.value));
}

test("the keyboard alone adds, wires, rewires and unwires a node", async (t) => {
  const text = graphText({ ...GROOM, wind: { op: "wind" }, gale: { op: "wind" } });
  const editor = await Editor.open(t, await serveGraph(t, text));
  const { keyboard } = editor.page;
  const tabTo = async (target: Locator, key = "Tab") => {
    for (let left = 80; !(await target.evaluate((e) => e === document.activeElement)); left--) {
      assert(left > 0, "the focus never gets there");
      await keyboard.press(key);
    }
  };
  await keyboard.press("a");
  await keyboard.type("moov\n");
  await tabTo(editor.page.getByText("Inputs", { exact: true }));
  await keyboard.press("Enter");
  await tabTo(editor.labelled("Source of hair"));
  assert.deepEqual(await optionsOf(editor.page.locator("details datalist")), ["hair"]);
  for (const [typed, refusal] of [
    ["ball", "takes curves, not mesh"],
    ["hair.nothing", "no output called hair.nothing"],
  ] as const) {
    await keyboard.type(typed);
    await keyboard.press("Tab");
    await editor.see(refusal);
    await keyboard.press("Shift+Tab");
  }
  await keyboard.type("hair");
  await tabTo(editor.labelled("Source 1 of forces"));
  await keyboard.type("wind\n");
  await tabTo(editor.labelled("Source 2 of forces"));
  await keyboard.type("gale");
  const inputs = async () => (await editor.savedNodes()).moov_physics?.inputs;
  assert.deepEqual(await inputs(), { hair: "hair", forces: ["wind", "gale"] });
  await tabTo(editor.labelled("Source 1 of forces"), "Shift+Tab");
  await keyboard.press("Backspace");
  assert.deepEqual(await inputs(), { hair: "hair", forces: ["gale"] });
  await keyboard.press("Shift+Tab");
  await tabTo(editor.labelled("Source 1 of forces"));
  await keyboard.type("wind\n");
  assert.deepEqual(await inputs(), { hair: "hair", forces: ["wind"] });
});

test("only channels, colours and operators that can work are suggested", async (t) => {
  const channel = (geometry: string, name: string) => ({
    op: "channel",
    inputs: { geometry },
    params: { name },
  });
  const nodes = {
    ...GROOM,
    hair: { ...GROOM.hair, position: [400, 0] },
    floor: { op: "primitive", params: { shape: "plane" } },
    marked: channel("floor", "of_floor"),
    masked: channel("hair", "mask"),
    sim: { op: "moov_physics", inputs: { hair: "masked", collision_meshes: ["marked"] } },
  };
  const editor = await Editor.open(t, await serveGraph(t, graphText(nodes)));
  await editor.see("40 strands");
  const channels = await optionsOf(editor.page.locator("#attribute-names"));
  const colours = await optionsOf(editor.labelled("Colour by"));
  const among = (names: string[]) =>
    ["mask", "velocity", "id", "root_frame", "offsets", "of_floor"].filter((n) =>
      names.includes(n),
    );
  assert.deepEqual([among(channels), among(colours)], [["mask"], ["mask", "velocity", "id"]]);

  await editor.drag(editor.labelled("Output roots.roots"), { x: 800, y: 590 });
  const offered = await editor.page.getByRole("option").locator("small").allTextContents();
  assert(offered.includes("grow"));
  assert(!["frizz", "scatter", "wind"].some((name) => offered.includes(name)));
  assert(
    offered.indexOf("moov_physics") > offered.indexOf("transform") && offered.includes("transform"),
    "only its script could use roots",
  );
});

test("new and pasted nodes come into sight, clear of the others", async (t) => {
  const column = Array.from({ length: 12 }, (_, row): [string, Json] => [
    `n${row}`,
    { op: "wind", position: [0, 80 * row] },
  ]);
  const editor = await Editor.open(t, await serveGraph(t, graphText(Object.fromEntries(column))));
  const boxOf = async (label: string) =>
    (await editor.labelled(label).boundingBox()) ?? assert.fail();
  const pane = await boxOf("Node graph");
  const isInSight = async (node: string) => {
    const { y, height } = await boxOf(`Node ${node}`);
    return y >= pane.y - 1 && y + height <= pane.y + pane.height + 1;
  };
  await editor.select("n0");
  await editor.page.mouse.wheel(0, -700);
  await until("the last is out of sight", async () => !(await isInSight("n11")));
  await editor.page.keyboard.press("Control+c");
  await editor.page.keyboard.press("Control+v");
  await until("the copy is in sight", () => isInSight("n"));
  await editor.labelled("Node n").hover();
  await editor.page.keyboard.press("a");
  await editor.type("Search operators", "wind");
  await until("the new node is in sight", () => isInSight("wind"));
  const nodes = await editor.savedNodes();
  const [last = 0, copy = 0, added = 0] = ["n11", "n", "wind"].map(
    (name) => (nodes[name]?.position as number[])[1],
  );
  assert(copy > last + 62 && added > copy + 62);
});

test("a long path shows the file's name", async (t) => {
  const path = `${"folder/".repeat(20)}fox.obj`;
  const served = await serveGraph(t, graphText({ shape: { op: "read_mesh", params: { path } } }));
  const editor = await Editor.open(t, served);
  await editor.select("shape");
  const showsEnd = () =>
    editor
      .labelled("Path")
      .evaluate((box) => box.scrollLeft + box.clientWidth >= box.scrollWidth - 1);
  assert(await showsEnd());
  await editor.labelled("Path").click();
  await editor.page.keyboard.press("Home");
  await editor.page.keyboard.press("Enter");
  await until("its end is back", showsEnd);
});

for (const character of ["a tall box", "Fox.glb", "CesiumMan.glb"]) {
  const path = resolve(DATA, "gltf", character);
  const isFile = character.endsWith(".glb");
  const skip = isFile && !existsSync(path) && "set MANE_TEST_DATA to the folder of real characters";
  test(`Frame all shows the whole of ${character}`, { skip }, async (t) => {
    const shape: Json = isFile
      ? { op: "read_mesh", params: { path } }
      : { op: "primitive", params: { shape: "box", size: [30, 180, 90], center: [0, 90, 0] } };
    const params = { mesh_color: [1, 0.4, 0] };
    const out = { op: "preview", inputs: { geometry: ["shape"] }, params };
    const editor = await Editor.open(t, await serveGraph(t, graphText({ shape, out })));
    await until("it is drawn", async () => (await editor.pixels()).warm > 0);
    await editor.page.locator("canvas").hover();
    await until("it is cropped", async () => {
      await editor.page.mouse.wheel(0, -600);
      return (await editor.pixels()).warmOnEdge > 0;
    });
    await editor.page.keyboard.press("f");
    await until("it is whole, and no speck", async () => {
      const { warm, warmOnEdge } = await editor.pixels();
      return warmOnEdge === 0 && warm > 3000;
    });
  });
}

test("a thinned groom still covers most of what the whole one does", async (t) => {
  const roots = { ...GROOM.roots, params: { count: 8000 } };
  const hair = { ...GROOM.hair, params: { length: 2, point_count: 2 } };
  const editor = await Editor.open(t, await serveGraph(t, graphText({ ...GROOM, roots, hair })));
  await editor.see("8,000 strands");
  await editor.drawn();
  const whole = (await editor.pixels()).warm;
  await editor.labelled("Display density").selectOption("10%");
  await editor.see("of 8,000 strands");
  await editor.drawn();
  const thinned = (await editor.pixels()).warm;
  t.diagnostic(`${thinned} of ${whole} pixels`);
  assert(whole > 3000 && thinned > 0.6 * whole);
});

test("2,000 nodes open, and 155 are duplicated in one step", async (t) => {
  const chain = (count: number) =>
    graphText({
      ...GROOM,
      ...Object.fromEntries(
        Array.from({ length: count - 3 }, (_, at) => [
          `w${at}_`,
          { op: "width", inputs: { hair: at % 20 ? `w${at - 1}_` : "hair" } },
        ]),
      ),
    });
  const served = await serveGraph(t, chain(155));
  const editor = await Editor.open(t, served);
  await editor.see("40 strands");
  await editor.page.keyboard.press("Control+a");
  let began = Date.now();
  await editor.page.keyboard.press("Control+d");
  const nodes = await editor.savedNodes();
  t.diagnostic(`duplicated and saved in ${Date.now() - began} ms`);
  assert.equal(Object.keys(nodes).length, 310);
  assert.deepEqual(nodes.w151_2?.inputs, { hair: "w150_2" });
  await editor.click("Undo");
  assert.equal(await editor.save(), chain(155));

  const { url } = await serveGraph(t, chain(2000));
  began = Date.now();
  await editor.page.goto(url.href);
  await editor.page.locator(".readout").getByText("w1996_").waitFor();
  await editor.see("40 strands");
  t.diagnostic(`opened in ${Date.now() - began} ms`);
});
