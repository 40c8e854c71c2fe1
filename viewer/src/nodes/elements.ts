// The graph as React Flow's nodes and edges.
import { Position, type Edge, type Node, type NodeChange } from "@xyflow/react";
import { useEffect, useMemo, useRef, useState } from "react";
import { inTurn, moveNode, setNodeKey } from "../graph/edits";
import {
  allLinks,
  isInside,
  outputType,
  type Graph,
  type GraphNode,
  type Link,
  type Point,
} from "../graph/model";
import { isInstance } from "../graph/presets";
import { selecting } from "../session/controls";
import { apply } from "../session/document";
import { get, set, useStore } from "../session/store";
import { insertion } from "./actions";
import { typeColour } from "./colours";
import {
  linksUnder,
  NODE_WIDTH,
  nodeHeight,
  placeNodes,
  PORT_SIZE,
  portDrop,
  type Places,
} from "./layout";
import { toId, toName } from "./OperatorNode";

export type Wire = Edge<{ link: Link }>;

export function wiresOf(graph: Graph, selected: string[], selectedNodes: string[]): Wire[] {
  return allLinks(graph).map((link) => {
    const { from, to, index } = link;
    const id = [from.node, from.port, to.node, to.port, String(index)].map(toId).join("/");
    return {
      id,
      source: toId(from.node),
      sourceHandle: isInside(from) ? null : toId(from.port),
      target: toId(to.node),
      targetHandle: toId(to.port),
      selected: selected.includes(id),
      reconnectable: graph.nodes.get(to.node)?.inner ? false : "target",
      className: selectedNodes.some((name) => name === from.node || name === to.node) ? "near" : "",
      ariaLabel: `Wire from ${from.node}.${from.port} to ${to.node}.${to.port}`,
      style: { stroke: typeColour(graph.catalogue, outputType(graph, from)) },
      data: { link },
    };
  });
}

/** Given where the ports are, React Flow need not render a node that is out of sight. */
function handlesOf({ op }: GraphNode): Node["handles"] {
  const sides = [
    { ports: op?.inputs, type: "target", position: Position.Left, x: 0 },
    { ports: op?.outputs, type: "source", position: Position.Right, x: NODE_WIDTH },
  ] as const;
  return sides.flatMap(({ ports = [], x, ...side }) =>
    ports.map(({ name }, index) => ({
      ...side,
      id: toId(name),
      x: x - PORT_SIZE / 2,
      y: portDrop(index) - PORT_SIZE / 2,
      width: PORT_SIZE,
      height: PORT_SIZE,
    })),
  );
}

/** A node that has only been renamed stays where it was. */
function followRename(automatic: Places, before: Graph, after: Graph): Places {
  const [old, now] = [[...before.nodes.keys()], [...after.nodes.keys()]];
  const changed = now.flatMap((name, index) => (name === old[index] ? [] : index));
  const [index = -1] = changed;
  const [name, place] = [now[index], automatic.get(old[index] ?? "")];
  const isRename = old.length === now.length && changed.length === 1;
  return isRename && name && place ? new Map(automatic).set(name, place) : automatic;
}

/** Automatic places depend on the order of the edits, so the tab keeps them through a reload. */
function recallPlaces(key: string): Places {
  return new Map(JSON.parse(sessionStorage.getItem(key) ?? "[]") as [string, Point][]);
}

function dropNodes(graph: Graph, places: Places, moved: Places): void {
  const moves = [...moved].map(([name, to]) => moveNode(name, to));
  const inserted = [...(moved.size === 1 ? moved : [])].flatMap(([name, to]) => {
    const node = graph.nodes.get(name);
    return node ? insertion(graph, name, linksUnder(graph, places, node, to)) : [];
  });
  apply(inTurn([...moves, ...inserted]));
}

/** `isCancelled` tells whether Escape has ended the drag under way. */
export function useNodes(graph: Graph, isCancelled: () => boolean) {
  const selection = useStore((state) => state.selection);
  const [dragged, setDragged] = useState<Places>(new Map());
  const [forgotten, forget] = useState({});
  const [key] = useState(() => `places${get().inside ?? ""}`);
  const [recalled] = useState(() => recallPlaces(key));
  const memory = useRef({ graph, forgotten, automatic: recalled });

  const places = useMemo(() => {
    const last = memory.current;
    const kept =
      last.forgotten === forgotten ? followRename(last.automatic, last.graph, graph) : undefined;
    const { places, automatic } = placeNodes(graph, kept ?? new Map());
    // An instance's size is a guess until the server has first described it.
    const isGuess = !get().judgedText && [...graph.nodes.values()].some(isInstance);
    memory.current = { graph, forgotten, automatic: isGuess ? last.automatic : automatic };
    return places;
  }, [graph, forgotten]);

  const { automatic } = memory.current;
  useEffect(() => sessionStorage.setItem(key, JSON.stringify([...automatic])), [key, automatic]);

  const nodes = useMemo(
    () =>
      [...graph.nodes.values()].map((node): Node => {
        const size = { width: NODE_WIDTH, height: nodeHeight(node) };
        return {
          id: toId(node.name),
          position: dragged.get(node.name) ?? places.get(node.name) ?? { x: 0, y: 0 },
          selected: selection.includes(node.name),
          ariaLabel: `Node ${node.name}`,
          data: {},
          handles: handlesOf(node),
          measured: size,
          ...size,
        };
      }),
    [graph, places, dragged, selection],
  );

  function onNodesChange(changes: NodeChange[]): void {
    const chosen = new Set(get().selection);
    const moved = new Map<string, Point>();
    let dropped = false;
    for (const change of changes) {
      if (change.type === "select") chosen[change.selected ? "add" : "delete"](toName(change.id));
      if (change.type === "position" && change.position) {
        moved.set(toName(change.id), change.position);
        dropped = !change.dragging;
      }
    }
    if (changes.some(({ type }) => type === "select")) set(selecting([...chosen], get()));
    if (dropped && !isCancelled()) dropNodes(graph, places, moved);
    if (moved.size) setDragged(dropped ? new Map() : moved);
  }

  function arrange(): void {
    const placed = [...graph.nodes.values()].filter(({ position }) => position);
    apply(inTurn(placed.map(({ name }) => setNodeKey(name, "position", undefined))));
    forget({});
  }

  return { nodes, places, onNodesChange, arrange };
}
