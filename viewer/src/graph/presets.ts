// Presets' files, and the graph with its instances written out.
import { scaled } from "./forms";
import { isObject, itemAt, member, members, type Json, type JsonObject } from "./json";
import {
  findOutput,
  graphOf,
  isInside,
  outputType,
  passedLink,
  presetKey,
  type Graph,
  type GraphNode,
  type Link,
  type Socket,
} from "./model";
import { accepts, type Catalogue, type Operator, type Port, type Preset } from "./operators";
import { lengthFactor, lengthPower } from "./params";
import { parse } from "./text";

/** The engine's limit, and as many nodes as are worth writing out on every edit. */
const [DEEPEST, MOST_NODES] = [16, 20_000];

export function isInstance({ json }: GraphNode): boolean {
  return member(json, "preset") !== undefined;
}

export function unitsOf(root: Json | undefined): string {
  const units = itemAt(root, ["scene", "units"]);
  return typeof units === "string" ? units.toLowerCase() : "cm";
}

function textAt(json: Json | undefined, key: string): string | undefined {
  const text = member(json, key);
  return typeof text === "string" ? text : undefined;
}

function inputsOf(root: Json | undefined): Port[] {
  return members(itemAt(root, ["interface", "inputs"])).map(([name, port]) => ({
    name,
    type: textAt(port, "type") ?? "*",
    list: member(port, "list") === true,
  }));
}

/** A node "$name" that stands for what is wired to an input of the interface. */
function inputNode({ name, type, help }: Port): GraphNode {
  const outputs = [{ name, help, type: type && /^\w+$/.test(type) ? type : null }];
  const op = { name: "input", version: 1, inputs: [], outputs, params: [] };
  const plain = { json: {}, links: [], bypass: false, note: "", position: undefined };
  return { ...plain, name: `$${name}`, opName: "input", op, isInput: true };
}

function bodyOf(root: Json | undefined, key: string, catalogue: Catalogue): Graph {
  return graphOf(root, catalogue, key, inputsOf(root).map(inputNode));
}

function outputsOf({ root, nodes }: Graph): [name: string, source: Socket | undefined][] {
  return members(itemAt(root, ["interface", "outputs"])).map(([name, link]) => [
    name,
    typeof link === "string" ? findOutput(nodes, link) : undefined,
  ]);
}

/** The input whose type an output takes on. */
function followedInput(body: Graph, output: Socket | undefined): string | undefined {
  let at = output;
  for (let steps = body.nodes.size; at && steps > 0; steps--) {
    if (body.nodes.get(at.node)?.isInput) return at.port;
    at = passedLink(body, at)?.from;
  }
  return undefined;
}

/** `described` is the server's account of its interface. Without that, it has only its ports. */
export function readPreset(
  key: string,
  text: string,
  catalogue: Catalogue,
  described?: Operator,
): Preset {
  const root = parse(text).value;
  const body = bodyOf(root, key, catalogue);
  const inputs = described?.inputs ?? inputsOf(root);
  const outputs = outputsOf(body).map(([name, source]): Port => {
    const type = (source && outputType(body, source)) ?? null;
    const bypassed = (known: string) =>
      inputs.find((port) => port.name === name) ??
      inputs.find((port) => accepts(catalogue, port, known));
    return { name, type, passes: type ? bypassed(type)?.name : followedInput(body, source) };
  });
  const label = key.replace(/^.*\/|\.json$/g, "").replaceAll("_", " ");
  const op: Operator = {
    ...(described ?? { version: 1, help: textAt(root, "note"), params: [] }),
    ...{ name: key, label: label.charAt(0).toUpperCase() + label.slice(1), inputs, outputs },
    isPreset: true,
  };
  return { op, text, root };
}

/** The `overrides` of an instance that has a node inside it. */
interface Layer {
  instance: GraphNode;
  /** Of the file that they are written in. */
  units: string;
}

interface Amended {
  json: JsonObject;
  /** For each parameter that is set, the file that sets it: 1 is the outermost preset. */
  depths: Map<string, number>;
}

/** `layers` are those of the presets around the node, the outermost first. */
function amended(node: GraphNode, units: string, layers: Layer[], scene: string): Amended {
  const values = new Map<string, Json>();
  const depths = new Map<string, number>();
  const json = isObject(node.json) ? { ...node.json } : {};
  const put = (name: string, value: Json, from: string, depth: number) => {
    const param = node.op?.params.find((each) => each.name === name);
    values.set(name, scaled(value, lengthFactor(param ? lengthPower(param) : 0, from, scene)));
    depths.set(name, depth);
  };
  for (const [name, value] of members(json.params)) put(name, value, units, layers.length + 1);
  for (const [at, { instance, units: from }] of [...layers.entries()].reverse()) {
    for (const [name, value] of overridesOf(instance, node.name)) {
      if (name === "bypass") json.bypass = value ?? undefined;
      else put(name, value, from, at + 1);
    }
  }
  const params = Object.fromEntries([...values].filter(([, value]) => value !== null));
  return { json: { ...json, params }, depths };
}

/** What an instance sets in one of the nodes inside it, by parameter. */
function overridesOf({ name, json }: GraphNode, inner: string): [string, Json][] {
  const start = `${inner.slice(name.length + 1)}.`;
  return members(member(json, "overrides"))
    .filter(([key]) => key.startsWith(start) && !key.includes(".", start.length))
    .map(([key, value]) => [key.slice(start.length), value]);
}

/** A node inside `outermost`, as that instance has it. */
function overridden(node: GraphNode, outermost: GraphNode, { json, depths }: Amended): GraphNode {
  const overrides = Object.fromEntries(overridesOf(outermost, node.name));
  const { bypass = json.bypass, ...own } = overrides;
  const all = members({ ...(isObject(json.params) ? json.params : {}), ...own });
  const params = Object.fromEntries(all.filter(([, value]) => value !== null));
  const address = node.name.slice(outermost.name.length + 1);
  return {
    ...node,
    json: { ...json, params, bypass },
    bypass: bypass === true,
    inner: { instance: outermost.name, address, inherited: json, overrides, depths },
  };
}

export interface Expansion {
  /** Every node under its full name, with links that lead into and out of instances. */
  whole: Graph;
  /** What is directly inside each instance, with a node for each of its inputs. */
  levels: ReadonlyMap<string, Graph>;
}

function renamedLink({ from, to, index }: Link, prefix: string): Link {
  const full = ({ node, port }: Socket) => ({ node: prefix + node, port });
  return { from: full(from), to: full(to), index };
}

function levelOf(graph: Graph, around: Layer[], key: string): Graph {
  const [outermost, ...layers] = around;
  const prefix = `${around.at(-1)?.instance.name ?? ""}/`;
  const body = bodyOf(graph.catalogue.presets?.get(key)?.root, key, graph.catalogue);
  const nodes = [...body.nodes.values()].map((each): [string, GraphNode] => {
    const links = each.links.map((link) => renamedLink(link, prefix));
    const node = { ...each, name: prefix + each.name, label: each.name, links };
    if (each.isInput || !outermost) return [node.name, node];
    const inherited = amended(node, unitsOf(body.root), layers, unitsOf(graph.root));
    return [node.name, overridden(node, outermost.instance, inherited)];
  });
  return { ...body, nodes: new Map(nodes) };
}

function levelsOf(graph: Graph): Map<string, Graph> {
  const levels = new Map<string, Graph>();
  let count = 0;
  function enter(level: Graph, around: Layer[], keys: string[]): void {
    for (const instance of level.nodes.values()) {
      const key = presetKey(keys.at(-1), instance.opName);
      const isSound = isInstance(instance) && instance.op && !keys.includes(key);
      if (!isSound || keys.length === DEEPEST || count > MOST_NODES) continue;
      const layers = [...around, { instance, units: unitsOf(level.root) }];
      const inner = levelOf(graph, layers, key);
      count += inner.nodes.size;
      levels.set(instance.name, inner);
      enter(inner, layers, [...keys, key]);
    }
  }
  enter(graph, [], []);
  return levels;
}

/** Where an instance's outputs come from, by name. */
export function resultsOf(instance: string, level: Graph): [name: string, source: Socket][] {
  const local = [...level.nodes.values()].map((node) => [node.label ?? "", node] as const);
  return outputsOf({ ...level, nodes: new Map(local) }).flatMap(([name, source]) =>
    source ? [[name, { ...source, node: `${instance}/${source.node}` }] as [string, Socket]] : [],
  );
}

export function expand(graph: Graph): Expansion {
  const levels = levelsOf(graph);
  if (levels.size === 0) return { whole: graph, levels };
  const nodes = new Map(graph.nodes);
  const holders = new Map<string, string>();
  for (const [instance, level] of levels) {
    for (const node of level.nodes.values()) {
      if (node.isInput) holders.set(node.name, instance);
      else if (!nodes.has(node.name)) nodes.set(node.name, node);
    }
  }
  const sourcesOf = (from: Socket): Socket[] => {
    const holder = nodes.get(holders.get(from.node) ?? "");
    const outer = holder?.links.filter(({ to }) => to.port === from.port);
    if (outer) return outer.flatMap((link) => sourcesOf(link.from));
    return [(isInside(from) ? findOutput(nodes, from.node + from.port) : undefined) ?? from];
  };
  const linked = [...nodes.values()].map((node): [string, GraphNode] => {
    const level = node.bypass ? undefined : levels.get(node.name);
    const results = level ? resultsOf(node.name, level) : [];
    const made = results.map(([port, from]) => ({
      from,
      to: { node: node.name, port: `/${port}` },
      index: 0,
    }));
    const links = (made.length ? made : node.links).flatMap((link) =>
      sourcesOf(link.from).map((from) => ({ ...link, from })),
    );
    const outputs = node.op?.outputs.map((port) => ({ ...port, passes: `/${port.name}` })) ?? [];
    const op = node.op && made.length ? { ...node.op, outputs } : node.op;
    return [node.name, { ...node, op, links }];
  });
  return { whole: { ...graph, nodes: new Map(linked) }, levels };
}
