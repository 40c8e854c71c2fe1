// What is wrong with the graph now. Nothing here is stored, so nothing can go stale.
import { member } from "../graph/json";
import { outputType, type Graph, type GraphNode } from "../graph/model";
import { overrideOf } from "../graph/params";
import type { Problem } from "./protocol";
import type { State } from "./store";

function mixedMerge(graph: Graph, { opName, links }: GraphNode): string[] {
  const inputs = opName === "merge" ? links : [];
  const types = new Set(inputs.flatMap(({ from }) => outputType(graph, from) ?? []));
  return types.size > 1 ? [`cannot merge ${[...types].join(" with ")}`] : [];
}

function missingFiles({ missing, overrides }: State, { name, op, json }: GraphNode): string[] {
  const paths = missing.length ? (op?.params.filter(({ type }) => type === "path") ?? []) : [];
  return paths.flatMap((param) => {
    const path =
      overrideOf(overrides, name, param.name) ?? member(member(json, "params"), param.name);
    if (typeof path !== "string") return [];
    const isMissing = missing.some((each) => each === path || each.endsWith(`/${path}`));
    return isMissing ? `there is no file ${path}` : [];
  });
}

function findProblems(state: State): Problem[] {
  const { graph, refusals, failure } = state;
  const own = [...graph.nodes.values()]
    .filter(({ bypass }) => !bypass)
    .flatMap((node) =>
      [...mixedMerge(graph, node), ...missingFiles(state, node)].map((message) => ({
        node: node.name,
        message,
      })),
    );
  const found = [...refusals, ...own];
  const isNews = failure?.node && !found.some(({ node }) => node === failure.node);
  return isNews ? [...found, { node: failure.node ?? null, message: failure.message }] : found;
}

let latest = { sources: [] as unknown[], problems: [] as Problem[] };

/** The same array for as long as what it follows from stays the same. */
export function problemsOf(state: State): Problem[] {
  const sources = [state.graph, state.refusals, state.missing, state.overrides, state.failure];
  if (sources.some((source, at) => source !== latest.sources[at])) {
    latest = { sources, problems: findProblems(state) };
  }
  return latest.problems;
}

/** The engine blames an instance for what is inside it, and names the inner node in the message. */
function culpritOf({ node, message }: Problem): string | null {
  const named = /node "(.+?)"(?: \(\w+\))?[:,] /.exec(message)?.[1];
  return node !== null && named?.startsWith(`${node}/`) ? named : node;
}

/** All that is wrong with a node or inside it, one thing a line. */
export function errorsOf(state: State, name: string): string {
  const isInner = (problem: Problem) =>
    !state.graph.nodes.has(name) && `${culpritOf(problem) ?? ""}/`.startsWith(`${name}/`);
  const found = problemsOf(state).filter((each) => each.node === name || isInner(each));
  return found.map(({ message }) => message).join("\n");
}

/** An error in an expression. */
export interface Fault {
  line: number;
  column: number;
  message: string;
}

const FAULT = /"(\w+)" has an error at (?:line (\d+), )?column (\d+): (.*)/;
const faults = new WeakMap<Problem, Fault>();

/** `owner` is a node, or null for the graph's settings. The same problem gives the same object. */
export function faultOf(state: State, owner: string | null | undefined, param: string) {
  for (const problem of problemsOf(state)) {
    const [, name, line = 1, column, message = ""] = FAULT.exec(problem.message) ?? [];
    if (name !== param || culpritOf(problem) !== owner) continue;
    if (!faults.has(problem))
      faults.set(problem, { line: Number(line), column: Number(column), message });
    return faults.get(problem);
  }
  return undefined;
}
