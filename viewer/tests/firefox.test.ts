// A short session in Firefox, which Playwright drives over WebDriver BiDi.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { firefox } from "playwright-core";
import { Hand } from "./support/brushing";
import { graphText, GROOM, serveGraph, until } from "./support/editor";
import { digest } from "./support/mane";
import { Relay } from "./support/relay";

/** Headless, Firefox has no WebGL. */
async function startDisplay() {
  const options = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"];
  const server = spawn("Xvfb", options, { stdio: ["ignore", "pipe", "ignore"] });
  for await (const line of createInterface(server.stdout)) return { server, name: `:${line}` };
  throw new Error("Xvfb did not start");
}

test("Firefox edits, reconnects, saves, brushes, and copies and pastes", async (t) => {
  const text = graphText({ ...GROOM, s: { op: "sculpt", inputs: { mesh: "ball", hair: "hair" } } });
  const served = await serveGraph(t, text);
  const relay = new Relay();
  const url = await relay.open(t, served.url);
  const display = await startDisplay();
  const launched = firefox.launch({
    headless: false,
    env: { ...process.env, DISPLAY: display.name },
    firefoxUserPrefs: { "webgl.force-enabled": true },
    channel: "moz-firefox",
    executablePath: process.env.MANE_FIREFOX ?? "/usr/bin/firefox-esr",
  });
  t.after(() => launched.then((browser) => browser.close()).finally(() => display.server.kill()));
  const page = await (await launched).newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(url.href);
  await page.getByText("40 strands").waitFor();
  relay.cut();
  await page.getByLabel("Node roots").locator("strong").click();
  await page.getByLabel("Count", { exact: true }).click();
  await page.keyboard.type("25");
  await page.getByLabel("Node hair").locator("strong").click();
  relay.mend();
  await page.getByText("25 strands").waitFor();
  await page.getByRole("button", { name: "Save" }).click();
  await until("it is saved", () => readFileSync(served.file, "utf8") !== text);
  assert.equal(readFileSync(served.file, "utf8"), text.replace("40", "25"));

  const { keyboard } = page;
  const saved = async (part: string) => {
    await keyboard.press("Control+s");
    await until(`${part} is saved`, () => readFileSync(served.file, "utf8").includes(part));
  };
  await page.getByLabel("Node s", { exact: true }).locator("strong").click();
  await page.getByRole("toolbar", { name: "Tools" }).waitFor();
  for (const key of ["3", "]"]) {
    await keyboard.press(key);
    await page.getByLabel("Brush radius").waitFor();
  }
  assert.equal(await page.getByLabel("Brush radius").inputValue(), "46");
  await new Hand(page).stroke([-8, 6], [0, 6], [8, 6]);
  await saved("graph.s.sculpt");
  assert.notEqual(digest(served.file, "s"), digest(served.file, "hair"));
  for (const keys of ["Control+c", "Control+v"]) await keyboard.press(keys);
  await page.getByLabel("Node s2").waitFor();
  await keyboard.press("Control+z");
  await page.getByLabel("Node s2").waitFor({ state: "detached" });
  await keyboard.press("Control+Shift+z");
  await saved("s2");
  assert.equal(digest(served.file, "s2"), digest(served.file, "s"));
});
