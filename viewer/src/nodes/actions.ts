// The node editor's commands.
import {
  addNode,
  connect,
  deleteNode,
  disconnect,
  freeName,
  insertInto,
  inTurn,
  refusal,
  removeLink,
  setLink,
  setBypass,
} from "../graph/edits";
import type { Edit } from "../graph/edits";
import { refuseCollapse } from "../graph/extraction";
import {
  allLinks,
  findOutput,
  outputType,
  type Graph,
  type Link,
  type Point,
  type Socket,
} from "../graph/model";
import {
  accepts,
  canBypass,
  newestOperators,
  type Operator,
  type Port,
  type Preset,
} from "../graph/operators";
import { select } from "../session/controls";
import { apply } from "../session/document";
import { learnPreset } from "../session/presets";
import { get, notify, set } from "../session/store";

/** The end of a wire that a new node should take. */
export interface LooseEnd {
  socket: Socket;
  isOutput: boolean;
}

function wire(from: Socket, to: Socket, replacing: Link[] = []): void {
  const why = refusal(get().graph, from, to);
  if (why) notify("warning", why);
  else apply(inTurn([disconnect(replacing), connect(from, to)]));
}

/** Wires the output that was typed, as `node` or `node.port`, to a place of an input. "" unwires it. */
export function rewire(to: Socket, index: number, typed: string): void {
  const { graph } = get();
  const from = findOutput(graph.nodes, typed) ?? findOutput(graph.nodes, typed.trim());
  const outputs = graph.nodes.get(from?.node ?? "")?.op?.outputs ?? [];
  if (!typed.trim()) {
    apply(removeLink(to, index));
  } else if (!from || !outputs.some(({ name }) => name === from.port)) {
    notify("warning", `There is no output called ${typed}`);
  } else {
    const why = refusal(graph, from, to);
    if (why) notify("warning", why);
    else apply(setLink(to, index, from));
  }
}

/** The one wire at an input that takes only one. */
function soleLink({ socket, isOutput }: LooseEnd): Link | undefined {
  const node = get().graph.nodes.get(socket.node);
  const isList = node?.op?.inputs.find(({ name }) => name === socket.port)?.list;
  return isOutput || isList ? undefined : node?.links.find(({ to }) => to.port === socket.port);
}

/** Ends a drag from a port, or of a `lifted` wire. Returns false if that leaves a loose end. */
export function dropWire(
  start: LooseEnd,
  end: LooseEnd | undefined,
  lifted: Link | undefined,
): boolean {
  const held = lifted ?? soleLink(start);
  if (!end) {
    if (held) remove([], [held]);
    return held !== undefined;
  }
  const isPutBack = held?.to.node === end.socket.node && held.to.port === end.socket.port;
  if (end.isOutput && !start.isOutput) wire(end.socket, start.socket);
  else if (!end.isOutput && held && !isPutBack) wire(held.from, end.socket, [held]);
  else if (!end.isOutput && !held && start.isOutput) wire(start.socket, end.socket);
  return true;
}

/** The port of `op` that fits the wire. */
function fittingPort(
  graph: Graph,
  op: Operator,
  { socket, isOutput }: LooseEnd,
): string | undefined {
  if (isOutput) {
    const type = outputType(graph, socket);
    return op.inputs.find((port) => !type || accepts(graph.catalogue, port, type))?.name;
  }
  const input = graph.nodes.get(socket.node)?.op?.inputs.find(({ name }) => name === socket.port);
  const typesOf = ({ type, passes }: Port) =>
    (type ?? op.inputs.find(({ name }) => name === passes)?.type ?? "*").split("|");
  const fits = (type: string) => input && (type === "*" || accepts(graph.catalogue, input, type));
  return op.outputs.find((port) => typesOf(port).some(fits))?.name;
}

/** For a wire, those that fit it. The ones that work on it come before those that only consult it. */
export function operatorsFor(
  graph: Graph,
  presets: Preset[],
  end: LooseEnd | undefined,
): Operator[] {
  const all = [...newestOperators(graph.catalogue), ...presets.map(({ op }) => op)];
  if (!end) return all;
  const isMain = (op: Operator) =>
    fittingPort(graph, op, end) === (end.isOutput ? op.inputs : op.outputs)[0]?.name;
  return all
    .filter((op) => fittingPort(graph, op, end))
    .sort((a, b) => Number(isMain(b)) - Number(isMain(a)));
}

/** Puts a node that has no wires into the first of `links` that it fits. */
export function insertion(graph: Graph, node: string, links: Link[]): Edit[] {
  const op = graph.nodes.get(node)?.op;
  if (!op || allLinks(graph).some(({ from, to }) => from.node === node || to.node === node))
    return [];
  const edits = links.flatMap((link) => {
    const input = fittingPort(graph, op, { socket: link.from, isOutput: true });
    const output = fittingPort(graph, op, { socket: link.to, isOutput: false });
    return input && output ? insertInto(link, { node, port: input }, { node, port: output }) : [];
  });
  return edits.slice(0, 1);
}

export function add(op: Operator, at: Point, end: LooseEnd | undefined): void {
  const preset = get().offered.find((each) => each.op === op);
  if (preset) learnPreset(op.name, preset.text);
  const { graph } = get();
  const node = freeName(graph.nodes, preset ? op.name.replace(/\.json$/, "") : op.name);
  const edits: Edit[] = [addNode(node, op, at)];
  const port = end && fittingPort(graph, op, end);
  if (port) {
    edits.push(
      end.isOutput ? connect(end.socket, { node, port }) : connect({ node, port }, end.socket),
    );
  }
  apply(inTurn(edits));
  if (get().graph.nodes.has(node)) select([node]);
}

/** Inside an instance only values can be changed. Says so, if that is where the user is. */
export function canRewire(): boolean {
  const { inside } = get();
  if (inside !== undefined) {
    notify(
      "warning",
      `The nodes and wires in ${inside} are its preset's; only values can be overridden`,
    );
  }
  return inside === undefined;
}

export function askToCollapse(places: ReadonlyMap<string, Point>): void {
  const { graph, selection: nodes, overrides } = get();
  if (nodes.length === 0 || !canRewire()) return;
  const isNamed = (name: string) =>
    overrides.some((each) => each.startsWith(`${name}.`) || each.startsWith(`${name}/`));
  const locked = nodes.find(isNamed);
  const why = locked ? `--set names ${locked}, which would be gone` : refuseCollapse(graph, nodes);
  const mean = (axis: "x" | "y") =>
    nodes.reduce((sum, name) => sum + (places.get(name)?.[axis] ?? 0), 0) / nodes.length;
  if (why) notify("warning", why);
  else set({ question: { nodes, at: { x: mean("x"), y: mean("y") } } });
}

export function remove(names: string[], links: Link[]): void {
  if (!canRewire()) return;
  const between = links.filter(
    ({ from, to }) => !names.includes(from.node) && !names.includes(to.node),
  );
  apply(inTurn([disconnect(between), ...names.map(deleteNode)]));
}

export function toggleBypass(names: string[]): void {
  const nodes = names.flatMap((name) => get().level.nodes.get(name) ?? []);
  const able = nodes.filter(({ op, bypass }) => bypass || (op && canBypass(op)));
  const unable = nodes.find((node) => !able.includes(node));
  if (unable) notify("warning", `${unable.name} cannot be bypassed: it has no input to pass on`);
  const bypass = able.some((node) => !node.bypass);
  apply(inTurn(able.map((node) => setBypass(node, bypass))));
}
