// What a user can do to a graph, each as a function from text to text.
import { isObject, itemAt, member, members, type Json, type Path } from "./json";
import {
  allLinks,
  findOutput,
  interfaceInput,
  outputName,
  outputType,
  passedLink,
  readGraph,
  upstream,
  writtenLinks,
  type Graph,
  type GraphNode,
  type Link,
  type Point,
  type Socket,
} from "./model";
import { accepts, type Operator, type Port } from "./operators";
import { appendNodes, parse, renameKey, setValue } from "./text";

export type Edit = (text: string, graph: Graph) => string;

export const EMPTY_GRAPH = `{
  "mane": 1,
  "scene": {"fps": 24, "frames": [1, 48]},
  "nodes": {}
}
`;

export function inTurn(edits: Edit[]): Edit {
  return (text, graph) =>
    edits.reduce((result, edit) => edit(result, readGraph(result, graph.catalogue)), text);
}

/** As setValue, but an object that this leaves empty goes too. */
export function setMember(text: string, path: Path, value: Json | undefined): string {
  const edited = setValue(text, path, value);
  if (value !== undefined || edited === text) return edited;
  const holder = path.slice(0, -1);
  const left = itemAt(parse(edited).value, holder);
  return members(left).length ? edited : setValue(text, holder, undefined);
}

/** Where the graph's file sets a parameter: inside an instance, that is an override. */
export function placeOfParam({ name, inner }: GraphNode, param: string): Path {
  return inner
    ? ["nodes", inner.instance, "overrides", `${inner.address}.${param}`]
    : ["nodes", name, "params", param];
}

export function setAt(place: Path, value: Json | undefined): Edit {
  return (text) => setMember(text, place, value);
}

export function setParam(node: string, name: string, value: Json | undefined): Edit {
  return setAt(["nodes", node, "params", name], value);
}

/** An override is written only where it differs from the preset. */
export function setBypass(node: GraphNode, bypass: boolean): Edit {
  if (!node.inner) return setNodeKey(node.name, "bypass", bypass || undefined);
  const isInherited = bypass === (node.inner.inherited.bypass ?? false);
  return setAt(placeOfParam(node, "bypass"), isInherited ? undefined : bypass);
}

export function setScene(name: string, value: Json | undefined): Edit {
  return (text) => setMember(text, ["scene", name], value);
}

export function setNodeKey(node: string, key: string, value: Json | undefined): Edit {
  return (text) => setValue(text, ["nodes", node, key], value);
}

export function written({ x, y }: Point): Json {
  return [Math.round(x), Math.round(y)];
}

export function moveNode(node: string, to: Point): Edit {
  return setNodeKey(node, "position", written(to));
}

/** A name without the number at its end. */
export function stemOf(name: string): string {
  return name.replace(/(?<=\D)\d+$/, "");
}

export function freeName(taken: { has: (name: string) => boolean }, stem: string): string {
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}${number}`;
  return name;
}

export function addNode(name: string, op: Operator, at: Point): Edit {
  const version = op.version === 1 ? undefined : op.version;
  const kind = op.isPreset ? { preset: op.name } : { op: op.name, version };
  return (text) => setValue(text, ["nodes", name], { ...kind, position: written(at) });
}

/** A node's inputs with each link changed, or dropped where `change` gives nothing. */
function relinked(node: Json, change: (link: string) => string | undefined): Json | undefined {
  const inputs = members(member(node, "inputs")).flatMap(([port, old]) => {
    const links = [old].flat().flatMap((link) => (typeof link === "string" && change(link)) || []);
    return links.length ? [[port, Array.isArray(old) ? links : links[0]] as const] : [];
  });
  return inputs.length ? Object.fromEntries(inputs) : undefined;
}

/** Adds copies of nodes under free names. Links among them join the copies, and links to nodes that are absent go. */
export function addCopies(copied: Json, offset: Point): Edit {
  return (text, graph) => {
    const originals = readGraph(JSON.stringify({ nodes: copied }), graph.catalogue).nodes;
    const taken = new Set([...graph.nodes.keys(), ...originals.keys()]);
    const names = new Map<string, string>();
    for (const name of originals.keys()) {
      const free = graph.nodes.has(name) ? freeName(taken, stemOf(name)) : name;
      taken.add(free);
      names.set(name, free);
    }
    const follow = (link: string) => {
      const source = findOutput(originals, link)?.node;
      const isKnown = findOutput(graph.nodes, link) ?? interfaceInput(graph, link);
      if (source === undefined) return isKnown ? link : undefined;
      return (names.get(source) ?? source) + link.slice(source.length);
    };
    const copies = [...originals.values()].map(({ name, json, position }): [string, Json] => [
      names.get(name) ?? name,
      {
        ...(isObject(json) ? json : {}),
        ...(member(json, "inputs") ? { inputs: relinked(json, follow) } : {}),
        ...(position && {
          position: written({ x: position.x + offset.x, y: position.y + offset.y }),
        }),
      },
    ]);
    return appendNodes(text, copies);
  };
}

function inputPort(graph: Graph, { node, port }: Socket): Port | undefined {
  return graph.nodes.get(node)?.op?.inputs.find((input) => input.name === port);
}

/** Rewrites the links at an input, keeping the form in which they are written. */
function changeLinks(to: Socket, change: (links: Json[], graph: Graph) => Json[]): Edit {
  return (text, graph) => {
    const node = graph.nodes.get(to.node);
    if (!node) return text;
    const old = member(member(node.json, "inputs"), to.port);
    const links = change(writtenLinks(node, to.port), graph);
    const asList = old === undefined ? inputPort(graph, to)?.list : Array.isArray(old);
    const value = links.length > 1 || (links.length && asList) ? links : links[0];
    return setMember(text, ["nodes", to.node, "inputs", to.port], value);
  };
}

export function connect(from: Socket, to: Socket): Edit {
  return changeLinks(to, (links, graph) => [
    ...(inputPort(graph, to)?.list ? links : []),
    outputName(graph, from),
  ]);
}

/** Points each link elsewhere, or removes it. The last goes first, so that indices stay true. */
export function redirect(links: Link[], target: (link: Link) => string | undefined): Edit {
  return inTurn(
    [...links]
      .sort((a, b) => b.index - a.index)
      .map((link) =>
        changeLinks(link.to, (all) =>
          all.flatMap((each, index) => (index === link.index ? (target(link) ?? []) : [each])),
        ),
      ),
  );
}

export function disconnect(links: Link[]): Edit {
  return redirect(links, () => undefined);
}

/** What is written at the node's inputs and names no node. No wire can show these. */
export function looseLinks(
  graph: Graph,
  node: GraphNode,
): { port: string; index: number; link: Json }[] {
  return members(member(node.json, "inputs")).flatMap(([port]) =>
    writtenLinks(node, port)
      .map((link, index) => ({ port, index, link }))
      .filter(({ link }) => !interfaceInput(graph, link))
      .filter(
        ({ index }) => !node.links.some((wire) => wire.to.port === port && wire.index === index),
      ),
  );
}

/** Replaces the link at a place of an input, or adds one after the last. */
export function setLink(to: Socket, index: number, from: Socket): Edit {
  return changeLinks(to, (links, graph) => links.toSpliced(index, 1, outputName(graph, from)));
}

export function removeLink(to: Socket, index: number): Edit {
  return changeLinks(to, (links) => links.toSpliced(index, 1));
}

/** Sends a link through another node, keeping its place in a list. */
export function insertInto(link: Link, input: Socket, output: Socket): Edit {
  return (text, graph) =>
    inTurn([redirect([link], () => outputName(graph, output)), connect(link.from, input)])(
      text,
      graph,
    );
}

function linksFrom(graph: Graph, name: string): Link[] {
  return allLinks(graph).filter((link) => link.from.node === name);
}

/** The outputs of the file's interface that are those of nodes, and how each is written. */
export function interfaceOutputs({
  root,
  nodes,
}: Graph): { name: string; from: Socket; link: string }[] {
  return members(itemAt(root, ["interface", "outputs"])).flatMap(([name, link]) => {
    const from = typeof link === "string" ? findOutput(nodes, link) : undefined;
    return from && typeof link === "string" ? { name, from, link } : [];
  });
}

/** Points the interface's outputs elsewhere, where `target` gives a link. */
export function redirectOutputs(target: (from: Socket, link: string) => string | undefined): Edit {
  return (text, graph) =>
    interfaceOutputs(graph).reduce(
      (result, { name, from, link }) =>
        setValue(result, ["interface", "outputs", name], target(from, link) ?? link),
      text,
    );
}

/** What the node fed is fed by its input instead, as if it were bypassed. */
export function deleteNode(name: string): Edit {
  return (text, graph) => {
    const passed = (from: Socket) => {
      const source = from.node === name ? passedLink(graph, from)?.from : undefined;
      return source && source.node !== name ? outputName(graph, source) : undefined;
    };
    const wires = redirect(linksFrom(graph, name), ({ from }) => passed(from));
    const healed = (start: string) => redirectOutputs(passed)(wires(start, graph), graph);
    return setValue(healed(text), ["nodes", name], undefined);
  };
}

export function renameNode(from: string, to: string): Edit {
  return (text, graph) => {
    const relinked = linksFrom(graph, from).map((link) =>
      changeLinks(link.to, (all) =>
        all.map((each, index) =>
          index === link.index && typeof each === "string" ? to + each.slice(from.length) : each,
        ),
      ),
    );
    const outputs = redirectOutputs(({ node }, link) =>
      node === from ? to + link.slice(from.length) : undefined,
    );
    return renameKey(outputs(inTurn(relinked)(text, graph), graph), ["nodes", from], to);
  };
}

/** Why a link cannot be made, or undefined. */
export function refusal(graph: Graph, from: Socket, to: Socket): string | undefined {
  const port = inputPort(graph, to);
  if (!port) return `${to.node} has no input ${to.port}`;
  if (upstream(graph, [from.node]).some((node) => node.name === to.node)) {
    return `That would make a cycle: ${to.node} would depend on itself`;
  }
  const present = graph.nodes.get(to.node)?.links.filter((link) => link.to.port === to.port) ?? [];
  if (present.some((link) => link.from.node === from.node && link.from.port === from.port)) {
    return `${outputName(graph, from)} is already wired there`;
  }
  const type = outputType(graph, from);
  const isFirst = !port.list || present.length === 0;
  return type && mismatch(graph, type, to, isFirst, new Set());
}

/** A type flows on through outputs that take the type of their input, so it must fit there too. */
function mismatch(
  graph: Graph,
  type: string,
  to: Socket,
  flowsOn: boolean,
  seen: Set<Link>,
): string | undefined {
  const port = inputPort(graph, to);
  if (port && !accepts(graph.catalogue, port, type)) {
    return `${to.node}.${to.port} takes ${port.type?.replaceAll("|", " or ") ?? ""}, not ${type}`;
  }
  const outputs = flowsOn ? (graph.nodes.get(to.node)?.op?.outputs ?? []) : [];
  const followers = outputs.filter((output) => !output.type && output.passes === to.port);
  for (const link of followers.length ? linksFrom(graph, to.node) : []) {
    if (seen.has(link) || !followers.some((output) => output.name === link.from.port)) continue;
    const why = mismatch(graph, type, link.to, link.index === 0, seen.add(link));
    if (why) return why;
  }
  return undefined;
}
