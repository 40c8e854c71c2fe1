// Places for the nodes that have no `position`. They are never written to the file unless moved.
import dagre from "@dagrejs/dagre";
import { allLinks, type Graph, type GraphNode, type Link, type Point } from "../graph/model";

/** These match style/nodes.css. */
export const NODE_WIDTH = 160;
/** Room enough for a node that is about to be added. */
export const NEW_NODE_HEIGHT = 100;
export const PORT_SIZE = 10;
const [HEAD_HEIGHT, ROW_HEIGHT, FOOT_HEIGHT] = [40, 18, 4];
const GAP = { across: 16, along: 36 };

/** Dagre takes seconds beyond this; such graphs get plain columns. */
const MOST_FOR_DAGRE = 300;

export type Places = ReadonlyMap<string, Point>;

export function nodeHeight({ op }: GraphNode): number {
  return (
    HEAD_HEIGHT +
    FOOT_HEIGHT +
    ROW_HEIGHT * Math.max(op?.inputs.length ?? 0, op?.outputs.length ?? 0)
  );
}

/** How far below the top of its node a port's middle is. */
export function portDrop(index: number): number {
  return HEAD_HEIGHT + ROW_HEIGHT * (index + 0.5);
}

function layered(graph: Graph): Places {
  const nodes = [...graph.nodes.values()];
  const ids = new Map(nodes.map(({ name }, index) => [name, `n${index}`]));
  const id = (name: string) => ids.get(name) ?? "";
  const boxes = nodes.map((node) => ({
    width: NODE_WIDTH,
    height: nodeHeight(node),
    x: 0,
    y: 0,
    node,
  }));
  const layers = new dagre.graphlib.Graph();
  layers.setGraph({ rankdir: "LR", nodesep: GAP.across, ranksep: GAP.along, edgesep: 4 });
  for (const box of boxes) layers.setNode(id(box.node.name), box);
  for (const { from, to } of allLinks(graph)) layers.setEdge(id(from.node), id(to.node), {});
  dagre.layout(layers);
  return new Map(
    boxes.map(({ node, x, y, height }) => [
      node.name,
      { x: x - NODE_WIDTH / 2, y: y - height / 2 },
    ]),
  );
}

/** Each node stands a column to the right of those of its sources that come before it. */
function columns(graph: Graph): Places {
  const places = new Map<string, Point>();
  const filled = new Map<number, number>();
  for (const node of graph.nodes.values()) {
    const after = node.links.map(
      ({ from }) => (places.get(from.node)?.x ?? 0) + NODE_WIDTH + GAP.along,
    );
    const x = Math.max(0, ...after);
    const y = filled.get(x) ?? 0;
    places.set(node.name, { x, y });
    filled.set(x, y + nodeHeight(node) + GAP.across);
  }
  return places;
}

/** `start`, or the first spot below it where the node overlaps no other. */
export function freeSpot(
  graph: Graph,
  places: Places,
  start: Point,
  height: number,
  width = NODE_WIDTH,
): Point {
  const inColumn = [...graph.nodes.values()]
    .flatMap((node) => {
      const at = places.get(node.name);
      return at && at.x < start.x + width && start.x < at.x + NODE_WIDTH
        ? { top: at.y, size: nodeHeight(node) }
        : [];
    })
    .sort((a, b) => a.top - b.top);
  const y = inColumn.reduce(
    (at, { top, size }) => (at < top + size && top < at + height ? top + size + GAP.across : at),
    start.y,
  );
  return { x: start.x, y };
}

/** How far down a box of nodes must move to be clear of all the others. */
export function clearance(graph: Graph, places: Places, corners: Point[], height: number): number {
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const start = { x: Math.min(...xs), y: Math.min(...ys) };
  const [across, down] = [Math.max(...xs) - start.x, Math.max(...ys) - start.y];
  return freeSpot(graph, places, start, down + height, across + NODE_WIDTH).y - start.y;
}

/** The links whose wires pass under a node at `at`. A wire is taken as a smooth step. */
export function linksUnder(graph: Graph, places: Places, node: GraphNode, at: Point): Link[] {
  const drop = (name: string, side: "inputs" | "outputs", port: string) =>
    portDrop(graph.nodes.get(name)?.op?.[side].findIndex((each) => each.name === port) ?? 0);
  return allLinks(graph).filter(({ from, to }) => {
    const [start, end] = [places.get(from.node), places.get(to.node)];
    if (!start || !end) return false;
    const t = (at.x - start.x - NODE_WIDTH / 2) / (end.x - start.x - NODE_WIDTH);
    const first = start.y + drop(from.node, "outputs", from.port);
    const last = end.y + drop(to.node, "inputs", to.port);
    const y = first + (last - first) * t * t * (3 - 2 * t);
    return t > 0 && t < 1 && y > at.y && y < at.y + nodeHeight(node);
  });
}

/** A place for every node. One that had an automatic place keeps it, so edits do not shuffle them. */
export function placeNodes(graph: Graph, automatic: Places): { places: Places; automatic: Places } {
  const places = new Map<string, Point>();
  const unplaced: GraphNode[] = [];
  for (const node of graph.nodes.values()) {
    const at = node.position ?? automatic.get(node.name);
    if (at) places.set(node.name, at);
    else unplaced.push(node);
  }
  if (unplaced.length === 0) return { places, automatic };
  const isSmall = graph.nodes.size <= MOST_FOR_DAGRE;
  const ideal = isSmall ? layered(graph) : columns(graph);
  const added = unplaced.map((node): [string, Point] => {
    const start = ideal.get(node.name) ?? { x: 0, y: 0 };
    const at = isSmall ? freeSpot(graph, places, start, nodeHeight(node)) : start;
    places.set(node.name, at);
    return [node.name, at];
  });
  return { places, automatic: new Map([...automatic, ...added]) };
}
