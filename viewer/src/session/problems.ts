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

/** All that is wrong with a node, one thing a line. */
export function errorsOf(state: State, name: string): string {
  const found = problemsOf(state).filter(({ node }) => node === name);
  return found.map(({ message }) => message).join("\n");
}
