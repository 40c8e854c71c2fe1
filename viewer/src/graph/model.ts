// A graph's text as nodes and links. It takes what it can from a faulty graph and leaves the
// judging to the server.
import { isNumbers, isObject, itemAt, member, members, type Json, type JsonObject } from "./json";
import type { Catalogue, Operator } from "./operators";
import { parse } from "./text";

export interface Point {
  x: number;
  y: number;
}

export interface Socket {
  node: string;
  port: string;
}

export interface Link {
  from: Socket;
  to: Socket;
  /** Its place in a list port. */
  index: number;
}

export interface GraphNode {
  name: string;
  opName: string;
  op: Operator | undefined;
  json: Json;
  links: Link[];
  bypass: boolean;
  note: string;
  position: Point | undefined;
  /** Inside an instance, its name in the preset's file. */
  label?: string;
  inner?: Inner;
  /** It stands for an input of the interface. */
  isInput?: boolean;
}

/** Of a node inside an instance, whose `json` has the overrides in it, in the graph's units. */
export interface Inner {
  /** The node of the graph's own file that holds its overrides, and its name there. */
  instance: string;
  address: string;
  /** Its `json` without those. */
  inherited: JsonObject;
  overrides: JsonObject;
  /** For each inherited parameter, the file that sets it: 1 is the instance's own preset. */
  depths: ReadonlyMap<string, number>;
}

export interface Graph {
  catalogue: Catalogue;
  nodes: ReadonlyMap<string, GraphNode>;
  root: Json | undefined;
  scene: Json | undefined;
  /** Why the text is no graph at all. */
  error: string | undefined;
}

export function readGraph(text: string, catalogue: Catalogue): Graph {
  const { value, error } = parse(text);
  const shape = isObject(value) ? undefined : "it is not a JSON object";
  return { ...graphOf(value, catalogue), error: error ?? shape };
}

/** `file` is the key of the preset that it is the body of. `given` are nodes that it can link to. */
export function graphOf(
  root: Json | undefined,
  catalogue: Catalogue,
  file?: string,
  given: GraphNode[] = [],
): Graph {
  const own = members(member(root, "nodes")).map((entry) => readNode(...entry, catalogue, file));
  const nodes = new Map([...given, ...own].map((node) => [node.name, node]));
  for (const node of own) node.links = readLinks(nodes, node);
  return { catalogue, nodes, root, scene: member(root, "scene"), error: undefined };
}

export function isShipped(preset: string): boolean {
  return /^\w+$/.test(preset);
}

/** With its slash, or empty. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/** How the graph would spell a preset that `file` names. */
export function presetKey(file: string | undefined, name: string): string {
  return isShipped(name) || /^(\/|\$\{)/.test(name) ? name : folderOf(file ?? "") + name;
}

/** The declaration of the input that a link such as "$skin" stands for. */
export function interfaceInput({ root }: Graph, link: Json): Json | undefined {
  const isNamed = typeof link === "string" && link.startsWith("$");
  return isNamed ? itemAt(root, ["interface", "inputs", link.slice(1)]) : undefined;
}

function readNode(name: string, json: Json, catalogue: Catalogue, file?: string): GraphNode {
  const [preset, note, position] = ["preset", "note", "position"].map((key) => member(json, key));
  const written = preset ?? member(json, "op");
  const opName = typeof written === "string" ? written : "";
  const version = member(json, "version") ?? 1;
  return {
    name,
    opName,
    op:
      preset === undefined
        ? catalogue.operators.find((op) => op.name === opName && op.version === version)
        : catalogue.presets?.get(presetKey(file, opName))?.op,
    json,
    links: [],
    bypass: member(json, "bypass") === true,
    note: typeof note === "string" ? note : "",
    position: isNumbers(position, 2) ? { x: position[0] ?? 0, y: position[1] ?? 0 } : undefined,
  };
}

/** What is written at an input, as a list. */
export function writtenLinks(node: GraphNode, port: string): Json[] {
  const written = member(member(node.json, "inputs"), port) ?? [];
  return Array.isArray(written) ? written : [written];
}

function readLinks(nodes: Graph["nodes"], node: GraphNode): Link[] {
  return members(member(node.json, "inputs")).flatMap(([port]) =>
    writtenLinks(node, port).flatMap((written, index) => {
      const from = typeof written === "string" ? findOutput(nodes, written) : undefined;
      return from ? [{ from, to: { node: node.name, port }, index }] : [];
    }),
  );
}

/** A node's name may hold dots, so the whole is tried first. */
export function findOutput(nodes: Graph["nodes"], written: string): Socket | undefined {
  const whole = nodes.get(written);
  if (whole) return { node: written, port: whole.op?.outputs[0]?.name ?? "" };
  const dot = written.lastIndexOf(".");
  const node = written.slice(0, dot);
  return dot >= 0 && nodes.has(node)
    ? { node, port: written.slice(dot + 1) }
    : findInside(nodes, written);
}

/** "coat/stems" counts as the port "/stems" of the instance. */
function findInside(nodes: Graph["nodes"], written: string): Socket | undefined {
  for (let end = written.indexOf("/"); end > 0; end = written.indexOf("/", end + 1)) {
    const node = written.slice(0, end);
    if (member(nodes.get(node)?.json, "preset")) return { node, port: written.slice(end) };
  }
  return undefined;
}

export function isInside({ port }: Socket): boolean {
  return port.startsWith("/");
}

/** The shortest way to write an output. */
export function outputName(graph: Graph, { node, port }: Socket): string {
  const first = graph.nodes.get(node)?.op?.outputs[0]?.name ?? "";
  if (isInside({ node, port })) return node + port;
  return port === first ? node : `${node}.${port}`;
}

export function allLinks(graph: Graph): Link[] {
  return [...graph.nodes.values()].flatMap((node) => node.links);
}

/** The named nodes and all that they depend on, nearest first. */
export function upstream(graph: Graph, names: string[]): GraphNode[] {
  const found = new Set(names);
  for (const name of found) {
    for (const link of graph.nodes.get(name)?.links ?? []) found.add(link.from.node);
  }
  return [...found].flatMap((name) => graph.nodes.get(name) ?? []);
}

/** The link whose value an output hands on when its node is bypassed. */
export function passedLink(graph: Graph, output: Socket): Link | undefined {
  const node = graph.nodes.get(output.node);
  const passes = node?.op?.outputs.find((port) => port.name === output.port)?.passes;
  return node?.links.find((link) => link.to.port === passes);
}

/** An `input` node's output has the type that its parameter names. */
function hostType(node: GraphNode | undefined): string | undefined {
  const params = node?.opName === "input" && isObject(node.json) ? node.json.params : undefined;
  return isObject(params) && typeof params.type === "string" ? params.type : undefined;
}

/** Undefined while it depends on an input that is not wired. */
export function outputType(graph: Graph, output: Socket): string | undefined {
  let at: Socket | undefined = output;
  for (let steps = graph.nodes.size; at && steps > 0; steps--) {
    const { node, port }: Socket = at;
    const found = graph.nodes.get(node);
    const type = hostType(found) ?? found?.op?.outputs.find((each) => each.name === port)?.type;
    if (type) return type;
    at = passedLink(graph, at)?.from;
  }
  return undefined;
}
