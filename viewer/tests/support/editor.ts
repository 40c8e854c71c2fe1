// Drives the page as a user would, and listens to what the server sends it.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, type TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { chromium, type Browser, type Locator, type Page } from "playwright-core";
import type { Json } from "../../src/graph/json";
import { parse } from "../../src/graph/text";
import { decodePicture, findArray, type Picture } from "../../src/session/protocol";
import { scratchFolder, serve } from "./mane";

/** Only a failing test waits this long. */
const PATIENCE_MILLISECONDS = Number(process.env.MANE_PATIENCE ?? 120_000);

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

export async function newPage(t: TestContext): Promise<Page> {
  browser ??= chromium.launch({
    executablePath: process.env.MANE_CHROMIUM ?? "/usr/bin/chromium",
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing"],
  });
  const page = await (await browser).newPage({ viewport: { width: 1280, height: 620 } });
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);
  t.after(() => page.close());
  return page;
}

/** Waits until `check` gives something truthy, and returns that. */
export async function until<T>(what: string, check: () => T | undefined | Promise<T>): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MILLISECONDS; Date.now() < deadline;) {
    const found = await check();
    if (found) return found;
    await setTimeout(20);
  }
  throw new Error(`gave up waiting until ${what}`);
}

export function graphText(nodes: Json, scene: Json = { frames: [1, 12] }): string {
  return JSON.stringify({ mane: 1, scene, nodes }, null, 1);
}

export const GROOM = {
  ball: { op: "primitive", params: { segments: 8 } },
  roots: { op: "scatter", inputs: { mesh: "ball" }, params: { count: 40 } },
  hair: { op: "grow", inputs: { roots: "roots" } },
};

/** Serves a graph from a folder of its own. Without text, the file does not exist yet. */
export async function serveGraph(t: TestContext, text?: string, ...flags: string[]) {
  const folder = scratchFolder();
  const file = join(folder, "graph.json");
  if (text !== undefined) writeFileSync(file, text);
  return { folder, file, url: await serve(t, file, ...flags) };
}

export function pointsIn(picture: Picture | undefined, index = 0): Float32Array {
  const value = picture?.values[index];
  return Float32Array.from((value && findArray(value, "P")?.data) ?? []);
}

export class Editor {
  readonly pictures: Picture[] = [];
  readonly sent: { type: string }[] = [];
  readonly requested: string[] = [];

  private constructor(
    readonly page: Page,
    private readonly file: string,
  ) {}

  /** Any uncaught error or WebGL complaint in the page fails the test. */
  static async open(t: TestContext, { url, file }: { url: URL; file: string }): Promise<Editor> {
    const editor = new Editor(await newPage(t), file);
    const { page, pictures, sent, requested } = editor;
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on(
      "console",
      (line) => /THREE|INVALID_|Security/.test(line.text()) && errors.push(line.text()),
    );
    page.on("dialog", (dialog) => void dialog.accept());
    page.on("request", (request) => requested.push(request.url()));
    page.on("websocket", (socket) => {
      socket.on("framesent", ({ payload }) =>
        sent.push(JSON.parse(String(payload)) as { type: string }),
      );
      socket.on("framereceived", ({ payload }) => {
        if (typeof payload === "string") return;
        pictures.push(decodePicture(Uint8Array.from(payload).buffer, pictures.at(-1)));
      });
    });
    t.after(() => assert.deepEqual(errors, []));
    await page.goto(url.href);
    await page.getByLabel("Node graph").waitFor();
    return editor;
  }

  labelled(label: string): Locator {
    return this.page.getByLabel(label, { exact: true });
  }

  async click(name: string): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  async see(text: string | RegExp): Promise<void> {
    await this.page.getByText(text).first().waitFor();
  }

  async type(label: string, text: string | number): Promise<void> {
    await this.labelled(label).fill(String(text));
    await this.page.keyboard.press("Enter");
  }

  async select(node: string): Promise<void> {
    await this.labelled(`Node ${node}`).locator("strong").click();
  }

  /** Adds an operator at a spot of the node graph. */
  async add(query: string, x: number, y: number): Promise<void> {
    await this.labelled("Node graph").click({ position: { x, y }, button: "right" });
    await this.type("Search operators", query);
  }

  async drag(from: Locator, to: Locator | { x: number; y: number }, steps = 3): Promise<void> {
    const { mouse } = this.page;
    const box = "x" in to ? { ...to, width: 0, height: 0 } : await to.boundingBox();
    assert(box);
    await from.hover();
    await mouse.down();
    await mouse.move(box.x + box.width / 2, box.y + box.height / 2, { steps });
    await mouse.up();
  }

  async wire(from: string, to: string): Promise<void> {
    await this.drag(this.labelled(`Output ${from}`), this.labelled(`Input ${to}`));
  }

  /** Waits until the server's journal has this in the draft. */
  async journalled(part: string): Promise<void> {
    const folder = dirname(this.file);
    const drafts = () =>
      readdirSync(folder)
        .filter((name) => /\.draft-\w+$/.test(name))
        .map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")) as { text: string });
    await until(`${part} is journalled`, () => drafts().some(({ text }) => text.includes(part)));
  }

  /** Saves, and returns what is then on disk. */
  async save(): Promise<string> {
    await this.page.keyboard.press("Control+s");
    await this.page.locator(".unsaved").waitFor({ state: "detached" });
    return readFileSync(this.file, "utf8");
  }

  async savedNodes(): Promise<Record<string, Record<string, Json | undefined> | undefined>> {
    const { nodes } = JSON.parse(JSON.stringify(parse(await this.save()).value)) as {
      nodes: never;
    };
    return nodes;
  }

  picture(what: string, test: (picture: Picture) => boolean): Promise<Picture> {
    return until(what, () => this.pictures.findLast(test));
  }

  /** Waits until the viewport has drawn the latest picture. */
  async drawn(): Promise<void> {
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(done)));
    await this.page.locator('.viewport[aria-busy="false"]').waitFor();
  }

  async gone(text: string): Promise<void> {
    await this.page.getByText(text).first().waitFor({ state: "detached" });
  }

  /** How many pixels of the viewport are clearly warm, as hair is, and how many green or blue. */
  pixels(): Promise<Record<"warm" | "cold" | "coldOnLeft" | "warmOnEdge", number>> {
    return this.page.locator("canvas").evaluate((canvas: HTMLCanvasElement) => {
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      copy?.drawImage(canvas, 0, 0);
      const data = copy?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
      const counts = { warm: 0, cold: 0, coldOnLeft: 0, warmOnEdge: 0 };
      for (let at = 0; at < data.length; at += 4) {
        const [red = 0, green = 0, blue = 0] = data.slice(at, at + 3);
        const isCold = Math.max(green, blue) - red > 45;
        const [x, y] = [(at / 4) % canvas.width, Math.floor(at / 4 / canvas.width)];
        const isEdge = Math.min(x, y, canvas.width - 1 - x, canvas.height - 1 - y) < 2;
        if (red - blue > 45) counts.warm++;
        if (red - blue > 45 && isEdge) counts.warmOnEdge++;
        if (isCold) counts.cold++;
        if (isCold && x < canvas.width / 2) counts.coldOnLeft++;
      }
      return counts;
    });
  }
}
