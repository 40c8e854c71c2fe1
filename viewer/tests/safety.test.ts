// The safety rules as a browser meets them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import type { Hello } from "../src/session/protocol";
import { Editor, graphText, GROOM, newPage, serveGraph } from "./support/editor";
import { scratchFolder } from "./support/mane";

/** Opens a socket from the page, perhaps sends more than the greeting allows, and tells how that ended. */
function trySocket(page: Page, url: URL, token: string, oversteps = false): Promise<string> {
  return page.evaluate(
    ([address, sendsTooMuch]) =>
      new Promise<string>((resolve) => {
        const socket = new WebSocket(address);
        let outcome = "refused";
        socket.onmessage = ({ data }: MessageEvent<string>) => {
          socket.onmessage = null;
          outcome = "closed";
          if (sendsTooMuch)
            socket.send("x".repeat((JSON.parse(data) as Hello).limits.message_bytes + 1));
          else resolve("greeted");
        };
        socket.onclose = () => resolve(outcome);
      }),
    [`ws://${url.host}/socket?token=${token}`, oversteps] as const,
  );
}

test("the page and its socket need the token, the right host and the page's own origin", async (t) => {
  const { url } = await serveGraph(t, graphText({}));
  const token = url.searchParams.get("token") ?? "";
  const page = await newPage(t);
  assert.equal(url.hostname, "127.0.0.1");
  assert.equal((await page.goto(url.origin))?.status(), 403);
  // Chromium itself takes every name under .localhost to the loopback address.
  assert.equal((await page.goto(url.href.replace("127.0.0.1", "other.localhost")))?.status(), 403);

  const site = createServer((_, response) => response.end("another site"));
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    site.closeAllConnections();
    site.close();
  });
  await page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}/`);
  assert.equal(await trySocket(page, url, token), "refused");

  await page.goto(url.href);
  assert.equal(await trySocket(page, url, "0".repeat(token.length)), "refused");
  assert.equal(await trySocket(page, url, token, true), "closed");
  assert.equal(await trySocket(page, url, token), "greeted");
});

test("names are shown as text, and the page loads nothing but itself", async (t) => {
  const name = `<img src=x onerror="document.body.remove()">`;
  const nodes = {
    [name]: { ...GROOM.ball, note: name },
    constructor: { op: "scatter", inputs: { mesh: name }, params: { count: 9 } },
    broken: { op: name, params: { [name]: name } },
  };
  const served = await serveGraph(t, graphText(nodes));
  const editor = await Editor.open(t, served);
  await editor.see("9 roots");
  await editor.select(name);
  await editor.page.locator(".readout").getByText(name).waitFor();
  await editor.select("broken");
  await editor.page.locator(".problem").getByText(name).waitFor();
  assert.equal(await editor.page.locator("img").count(), 0);
  assert.deepEqual(editor.requested, [served.url.href]);
});

test("the page can neither read nor write outside the graph's folder", async (t) => {
  const elsewhere = scratchFolder();
  writeFileSync(join(elsewhere, "private.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  const out = { op: "write", inputs: { geometry: "ball" }, params: { path: "ball.obj" } };
  const text = graphText({ ball: GROOM.ball, out, mesh: { op: "read_mesh" } }, {});
  const served = await serveGraph(t, text);
  const editor = await Editor.open(t, served);

  await editor.select("mesh");
  await editor.type("Path", join(elsewhere, "private.obj"));
  await editor.page
    .locator(".problem")
    .getByText(/outside/)
    .waitFor();
  await editor.click("Save");
  await editor.see("was not saved");
  assert(editor.pictures.every((picture) => picture.values[0]?.output === "ball"));

  await editor.click("Delete");
  await editor.select("out");
  await editor.type("Path", join(elsewhere, "ball.obj"));
  await editor.page
    .locator(".problem")
    .getByText(/only below the output folder/)
    .waitFor();
  await editor.click("Run");
  await editor.see("The run stopped");
  assert.deepEqual(readdirSync(elsewhere), ["private.obj"]);
  assert.equal(readFileSync(served.file, "utf8"), text);
});

test("a path on an operator that is not installed is saved only as the file had it", async (t) => {
  const text = graphText({ ball: GROOM.ball, odd: { op: "absent", params: { path: "a.obj" } } });
  const served = await serveGraph(t, text);
  const editor = await Editor.open(t, served);
  await editor.select("odd");
  await editor.type("path", JSON.stringify(join(scratchFolder(), "b.obj")));
  await editor.click("Save");
  await editor.see("odd.path cannot be checked");
  assert.equal(readFileSync(served.file, "utf8"), text);
  await editor.click("Undo");
  await editor.type("Note", "kept");
  assert.deepEqual((await editor.savedNodes()).odd?.params, { path: "a.obj" });
});
