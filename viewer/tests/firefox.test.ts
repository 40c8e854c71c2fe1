// A short session in Firefox, which Playwright drives over WebDriver BiDi.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { firefox } from "playwright-core";
import { graphText, GROOM, serveGraph, until } from "./support/editor";
import { Relay } from "./support/relay";

test("Firefox edits, reconnects and saves", async (t) => {
  const text = graphText(GROOM);
  const served = await serveGraph(t, text);
  const relay = new Relay();
  const url = await relay.open(t, served.url);
  const browser = await firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.MANE_FIREFOX ?? "/usr/bin/firefox-esr",
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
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
});
