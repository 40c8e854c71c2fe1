// The `mane` under test: MANE, or the one in the build tree. Tests run from viewer/.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import type { Catalogue, Operator } from "../../src/graph/operators";

const MANE = resolve(process.env.MANE ?? "../build/bin/mane");

export function mane(...args: string[]): string {
  return execFileSync(MANE, args, { encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });
}

export function catalogue(): Catalogue {
  const operators = JSON.parse(mane("ops", "--json")) as Operator[];
  return { operators, bases: new Map([["wind", "force"]]) };
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "mane-viewer-")));
process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** It outlasts the test, whose server may still write to it as it stops. */
export function scratchFolder(): string {
  return mkdtempSync(join(scratch, "test-"));
}

/** The points of an output at a frame, as `mane dump` gives them. */
export function dumpPoints(file: string, output: string, frame: number): Float32Array {
  const line = mane("dump", file, output, "--frames", String(frame));
  return pointsOf(line);
}

export function pointsOf(line: string): Float32Array {
  return Float32Array.from((JSON.parse(line) as { point: { P: number[][] } }).point.P.flat());
}

const stoppers = new Map<string, (signal: NodeJS.Signals) => Promise<unknown>>();

/** As `kill -9` does, unless another signal is given. */
export async function killServer(url: URL, signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
  await stoppers.get(url.href)?.(signal);
}

/** A folder with one of the example plugins in it. */
export function examplePlugin(name: string): string {
  const folder = scratchFolder();
  const headers = ["-I../core/include", "-I../operators/include"];
  const source = `../plugins/examples/${name}.c`;
  execFileSync("cc", ["-shared", "-fPIC", ...headers, source, "-o", join(folder, `${name}.so`)]);
  return folder;
}

/** Starts `mane serve` for the length of a test, and returns the address that it prints. */
export async function serve(t: TestContext, ...args: string[]): Promise<URL> {
  const env = { ...process.env, MANE_VIEWER: resolve("dist") };
  const server = spawn(MANE, ["serve", ...args], { env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(server, "exit");
  t.after(() => (server.kill("SIGINT") ? exited : undefined));
  for await (const line of createInterface(server.stdout)) {
    stoppers.set(line, (signal) => (server.kill(signal), exited));
    return new URL(line);
  }
  throw new Error("mane serve printed no address");
}

export function digest(file: string, output: string, frame = 1): string {
  const line = mane("dump", file, output, "--frames", String(frame), "--digest");
  return /[0-9a-f]{32}/.exec(line)?.[0] ?? assert.fail(line);
}
