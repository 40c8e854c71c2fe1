// Which outputs the viewport shows for a node, and what the page asks the server for.
import { attributesOf, brushedOf } from "../brushes/target";
import { expressionOf } from "../graph/forms";
import { member, members } from "../graph/json";
import {
  allLinks,
  outputName,
  outputType,
  upstream,
  type Graph,
  type GraphNode,
  type Link,
  type Socket,
} from "../graph/model";
import { lineage } from "../graph/operators";
import { showsOwnColours } from "./look";
import type { View } from "./protocol";
import type { Cast, Move, Solver, State } from "./store";

const DRAWN_TYPES = ["curves", "mesh", "roots"];
/** Copies of copies multiply, so overlays follow only so many of one node. */
const MOST_COPIES = 16;

/** The built-in type that a value is drawn as, if any. */
export function drawnAs(graph: Graph, type: string): string | undefined {
  return lineage(graph.catalogue, type).find((each) => DRAWN_TYPES.includes(each));
}

function isForce(graph: Graph, name: string | undefined): boolean {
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

/** A solver has `contacts` or `bonds`. */
function solverOf(node: GraphNode, moves: Move[]): Solver[] {
  const output = (port: string) => (hasOutput(node, port) ? `${node.name}.${port}` : undefined);
  const [contacts, bonds] = [output("contacts"), output("bonds")];
  return contacts || bonds ? [{ hair: node.name, contacts, bonds, moves }] : [];
}

/** Any list of meshes holds colliders. */
function collidersOf(graph: Graph, { op, links }: GraphNode): string[] {
  return links
    .filter(({ to }) => op?.inputs.some((p) => p.name === to.port && p.list && p.type === "mesh"))
    .map(({ from }) => outputName(graph, from));
}

/** What a node does to the place of what comes in by a link. */
function movesOf(graph: Graph, { name, opName, bypass }: GraphNode, { from, to }: Link): Move[] {
  if (bypass || to.port !== "geometry") return [];
  if (opName === "fit") return [{ node: name, measured: [outputName(graph, from), name] }];
  return opName === "transform" ? [{ node: name }] : [];
}

/** The page cannot tell where an expression moves things, so it draws no overlays from beyond. */
function movesByExpression({ opName, bypass, json }: GraphNode): boolean {
  const params = opName === "transform" && !bypass ? members(member(json, "params")) : [];
  return params.some(([, value]) => expressionOf(value) !== undefined);
}

interface Way {
  node: GraphNode;
  moves: Move[];
  /** A solver lies downstream. */
  solved: boolean;
}

/** The nodes that feed the outputs, once for each place that their results are moved to. */
function waysUpstream(graph: Graph, outputs: Socket[]): Way[] {
  const ways: Way[] = [];
  const seen = new Map<string, Set<string>>();
  function visit(name: string, moves: Move[], solved: boolean): void {
    const [node, known] = [graph.nodes.get(name), seen.get(name) ?? new Set<string>()];
    const key = JSON.stringify([moves, solved]);
    if (!node || known.has(key) || known.size === MOST_COPIES) return;
    seen.set(name, known.add(key));
    ways.push({ node, moves, solved });
  }
  for (const { node } of outputs) visit(node, [], false);
  for (const { node, moves, solved } of ways) {
    const solves = !node.bypass && solverOf(node, moves).length > 0;
    for (const link of movesByExpression(node) ? [] : node.links) {
      visit(link.from.node, [...moves, ...movesOf(graph, node, link)], solved || solves);
    }
  }
  return ways;
}

/** What takes a node's result to where the viewed node has it. Undefined if that is not known. */
export function movesTo({ whole, viewed }: Pick<State, "whole" | "viewed">, name: string) {
  const subjects = subjectsOf(whole, viewed);
  const way = waysUpstream(whole, subjects).find(({ node }) => node.name === name);
  const isBeyond =
    !way &&
    upstream(
      whole,
      subjects.map(({ node }) => node),
    ).some((node) => node.name === name);
  return isBeyond || way?.moves.some(({ measured }) => measured) ? undefined : (way?.moves ?? []);
}

function distinct<T>(items: T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

/** With the nearest solver on each way upstream, and every collider. */
export function castOf({
  whole: graph,
  viewed = "",
  usable,
}: Pick<State, "whole" | "viewed" | "usable">): Cast {
  const force = isForce(graph, viewed) && usable.has(viewed) ? viewed : undefined;
  const wanted = force ? hairUnder(graph, force) : subjectsOf(graph, viewed);
  const sockets = wanted.filter(({ node }) => usable.has(node));
  const subjects = distinct(sockets.map((socket) => outputName(graph, socket)));
  const ways = waysUpstream(graph, sockets).filter(({ node }) => !node.bypass);
  const solvers = ways.flatMap(({ node, moves, solved }) => (solved ? [] : solverOf(node, moves)));
  const colliders = distinct(
    ways.flatMap(({ node, moves }) => collidersOf(graph, node).map((mesh) => ({ mesh, moves }))),
  );
  return { subjects, force, solvers, colliders };
}

/** With the node that the brushes work on, which is all there is while the rest is too slow. */
export function brushedCast(state: State): Cast {
  const brushed = brushedOf(state);
  const cast = castOf(brushed && state.stroking?.alone ? { ...state, viewed: undefined } : state);
  return { ...cast, brushed };
}

export function viewOf(state: State, cast: Cast): View {
  const { subjects, force, colliders, solvers, brushed } = cast;
  const { layers, density, frame, live } = state;
  const [contacts, bonds] = [layers.has("contacts"), layers.has("bonds")];
  const [strain, velocities] = [layers.has("strain"), layers.has("velocities")];
  const wanted = (names: (string | false | undefined)[]) => [
    ...new Set(names.filter((name): name is string => Boolean(name))),
  ];
  const placed = (moves: Move[], names: string[]) =>
    names.length ? [...names, ...moves.flatMap(({ measured }) => measured ?? [])] : [];
  const overlaysOf = (solver: Solver) =>
    wanted([
      (layers.has("particles") || strain || velocities) && solver.hair,
      contacts && solver.contacts,
      bonds && solver.bonds,
    ]);
  return {
    outputs: wanted([
      ...subjects,
      force,
      ...(layers.has("colliders") ? colliders : []).flatMap((c) => placed(c.moves, [c.mesh])),
      ...solvers.flatMap((solver) => placed(solver.moves, overlaysOf(solver))),
      live && solvers[0]?.moves.length !== 0 && solvers[0]?.hair,
      brushed?.node,
    ]),
    attributes: wanted([
      "id",
      "clump_id",
      "load",
      state.colourBy,
      showsOwnColours(state) && "color",
      strain && "strain",
      velocities && "velocity",
      ...(brushed ? attributesOf(brushed) : []),
    ]),
    density: density === "auto" ? 1 : density,
    max_points: density === "auto" ? state.pointBudget : undefined,
    frame,
    live,
    stroke_density: live ? undefined : state.stroking?.density,
  };
}
