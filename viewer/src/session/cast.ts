// Which outputs the viewport shows for a node, and what the page asks the server for.
import {
  allLinks,
  outputName,
  outputType,
  type Graph,
  type GraphNode,
  type Socket,
} from "../graph/model";
import { lineage } from "../graph/operators";
import type { View } from "./protocol";
import type { Cast, Solver, State } from "./store";

const DRAWN_TYPES = ["curves", "mesh", "roots"];

/** The built-in type that a value is drawn as, if any. */
export function drawnAs(graph: Graph, type: string): string | undefined {
  return lineage(graph.catalogue, type).find((each) => DRAWN_TYPES.includes(each));
}

export function isForce(graph: Graph, name: string | undefined): boolean {
  const type = graph.nodes.get(name ?? "")?.op?.outputs[0]?.type;
  return type ? lineage(graph.catalogue, type).includes("force") : false;
}

export function canShow(graph: Graph, name: string | undefined): boolean {
  return isForce(graph, name) || subjectsOf(graph, name).length > 0;
}

/** The hair that goes into the simulations that a force acts on. */
function hairUnder(graph: Graph, force: string | undefined): Socket[] {
  return allLinks(graph)
    .filter(({ from }) => from.node === force)
    .flatMap(({ to }) => graph.nodes.get(to.node)?.links ?? [])
    .map(({ from }) => from)
    .filter((from) => drawnAs(graph, outputType(graph, from) ?? "") === "curves");
}

/** A node's first output that can be drawn, or what is wired into a sink. */
export function subjectsOf(graph: Graph, name: string | undefined): Socket[] {
  const node = graph.nodes.get(name ?? "");
  if (!node?.op) return [];
  const drawable = (output: Socket) => {
    const type = outputType(graph, output);
    return type === undefined || drawnAs(graph, type) !== undefined;
  };
  if (node.op.outputs.length === 0) return node.links.map((link) => link.from).filter(drawable);
  const outputs = node.op.outputs.map((port) => ({ node: node.name, port: port.name }));
  return outputs.filter(drawable).slice(0, 1);
}

/** The last sink that shows the most, or else the last node that shows anything. */
export function defaultSubject(graph: Graph): string | undefined {
  const rank = (node: GraphNode) =>
    subjectsOf(graph, node.name).length * (node.op?.outputs.length ? 1 : 2);
  const ranked = [...graph.nodes.values()].map((node) => ({ name: node.name, rank: rank(node) }));
  return ranked
    .filter((each) => each.rank)
    .sort((a, b) => a.rank - b.rank)
    .at(-1)?.name;
}

function hasOutput(node: GraphNode, name: string): boolean {
  return node.op?.outputs.some((port) => port.name === name) ?? false;
}

/** A solver has `contacts` or `bonds`. `mover` is the last transform on the way to the viewport. */
function solverOf(node: GraphNode, mover: string | undefined): Solver[] {
  const output = (port: string) => (hasOutput(node, port) ? `${node.name}.${port}` : undefined);
  const [contacts, bonds] = [output("contacts"), output("bonds")];
  if (!contacts && !bonds) return [];
  return [mover ? { hair: mover, leftBehind: node.name } : { hair: node.name, contacts, bonds }];
}

/** Any list of meshes holds colliders. */
function collidersOf(graph: Graph, { op, links }: GraphNode): string[] {
  return links
    .filter(({ to }) => op?.inputs.some((p) => p.name === to.port && p.list && p.type === "mesh"))
    .map(({ from }) => outputName(graph, from));
}

/** The nearest solver on each way upstream, and the colliders that are still where the hair is. */
export function castOf({
  graph,
  viewed,
  usable,
}: Pick<State, "graph" | "viewed" | "usable">): Cast {
  const wanted = isForce(graph, viewed) ? hairUnder(graph, viewed) : subjectsOf(graph, viewed);
  const sockets = wanted.filter(({ node }) => usable.has(node));
  const subjects = [...new Set(sockets.map((socket) => outputName(graph, socket)))];
  const [solvers, colliders] = [[] as Solver[], new Set<string>()];
  const ways = new Map<string, { mover?: string; solved?: boolean }>(
    sockets.map(({ node }) => [node, {}]),
  );
  for (const [name, way] of ways) {
    const node = graph.nodes.get(name);
    if (!node) continue;
    const found = node.bypass || way.solved ? [] : solverOf(node, way.mover);
    solvers.push(...found);
    if (!node.bypass && !way.mover)
      for (const each of collidersOf(graph, node)) colliders.add(each);
    const mover = way.mover ?? (node.opName === "transform" && !node.bypass ? name : undefined);
    const onward = { mover, solved: way.solved === true || found.length > 0 };
    for (const { from } of node.links) if (!ways.has(from.node)) ways.set(from.node, onward);
  }
  return { subjects, solvers, colliders: [...colliders].filter((c) => !subjects.includes(c)) };
}

export function viewOf(state: State, { subjects, colliders, solvers }: Cast): View {
  const { layers, density, frame, live } = state;
  const [contacts, bonds] = [layers.has("contacts"), layers.has("bonds")];
  const [strain, velocities] = [layers.has("strain"), layers.has("velocities")];
  const wanted = (names: (string | false | undefined)[]) => [
    ...new Set(names.filter((name): name is string => Boolean(name))),
  ];
  return {
    outputs: wanted([
      ...subjects,
      ...(layers.has("colliders") ? colliders : []),
      ...solvers.flatMap((solver) => [
        (layers.has("particles") || strain || velocities) && solver.hair,
        contacts && solver.contacts,
        bonds && solver.bonds,
      ]),
    ]),
    attributes: wanted([
      "id",
      "clump_id",
      "load",
      state.colourBy,
      strain && "strain",
      velocities && "velocity",
    ]),
    density: density === "auto" ? 1 : density,
    max_points: density === "auto" ? state.pointBudget : undefined,
    frame,
    live,
  };
}
