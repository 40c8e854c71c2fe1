// Which outputs the viewport shows for a node, and what the page asks the server for.
import {
  outputName,
  outputType,
  upstream,
  type Graph,
  type GraphNode,
  type Socket,
} from "../graph/model";
import { lineage } from "../graph/operators";
import type { View } from "./protocol";
import type { Cast, State } from "./store";

const DRAWN_TYPES = ["curves", "mesh", "roots"];

/** The built-in type that a value is drawn as, if any. */
export function drawnAs(graph: Graph, type: string): string | undefined {
  return lineage(graph.catalogue, type).find((each) => DRAWN_TYPES.includes(each));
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
  const ranked = [...graph.nodes.values()].filter(rank).sort((a, b) => rank(a) - rank(b));
  return ranked.at(-1)?.name;
}

function hasOutput(node: GraphNode, name: string): boolean {
  return node.op?.outputs.some((port) => port.name === name) ?? false;
}

/** Any operator with `contacts` or `bonds` is a solver; any list of meshes holds colliders. */
export function castOf({
  graph,
  viewed,
  usable,
}: Pick<State, "graph" | "viewed" | "usable">): Cast {
  const sockets = subjectsOf(graph, viewed).filter(({ node }) => usable.has(node));
  const subjects = [...new Set(sockets.map((socket) => outputName(graph, socket)))];
  const sources = sockets.map(({ node }) => node);
  const active = upstream(graph, sources).filter((node) => !node.bypass && usable.has(node.name));
  const colliders = active.flatMap(({ op, links }) =>
    links
      .filter(({ to }) => op?.inputs.some((p) => p.name === to.port && p.list && p.type === "mesh"))
      .map(({ from }) => outputName(graph, from)),
  );
  const cast = {
    subjects,
    colliders: [...new Set(colliders)].filter((c) => !subjects.includes(c)),
  };
  const solver = active.find((node) => hasOutput(node, "contacts") || hasOutput(node, "bonds"));
  if (!solver) return cast;
  const output = (port: string) => (hasOutput(solver, port) ? `${solver.name}.${port}` : undefined);
  const marks = { contacts: output("contacts"), bonds: output("bonds") };
  return { ...cast, solver: { hair: solver.name, ...marks } };
}

export function viewOf(state: State, { subjects, colliders, solver }: Cast): View {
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
      (layers.has("particles") || strain || velocities) && solver?.hair,
      contacts && solver?.contacts,
      bonds && solver?.bonds,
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
