// The `mane` under test: MANE, or the one in the build tree. Tests run from viewer/.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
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

export function scratchFolder(t: TestContext): string {
  const folder = mkdtempSync(join(tmpdir(), "mane-viewer-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The points of an output at a frame, as `mane dump` gives them. */
export function dumpPoints(file: string, output: string, frame: number): Float32Array {
  const line = mane("dump", file, output, "--frames", String(frame));
  return pointsOf(line);
}

export function pointsOf(line: string): Float32Array {
  return Float32Array.from((JSON.parse(line) as { point: { P: number[][] } }).point.P.flat());
}

/** Starts `mane serve` for the length of a test, and returns the address that it prints. */
export async function serve(t: TestContext, ...args: string[]): Promise<URL> {
  const env = { ...process.env, MANE_VIEWER: resolve("dist") };
  const server = spawn(MANE, ["serve", ...args], { env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(server, "exit");
  t.after(() => (server.kill("SIGINT") ? exited : undefined));
  for await (const line of createInterface(server.stdout)) return new URL(line);
  throw new Error("mane serve printed no address");
}
