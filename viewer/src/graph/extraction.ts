// Edits that need a new preset's file: collapsing nodes into one, and giving one another setting.
import { freeName, interfaceOutputs, inTurn, placeOfParam, redirect } from "./edits";
import { redirectOutputs, setAt, setNodeKey, setParam, written, type Edit } from "./edits";
import { expressionOf, partsOf, readsAttributes, reference, scaled, settingsIn } from "./forms";
import { equal, itemAt, member, members, print, type Json } from "./json";
import { allLinks, findOutput, interfaceInput, outputName, outputType, upstream } from "./model";
import type { Graph, GraphNode, Point, Socket } from "./model";
import type { Param, Preset } from "./operators";
import { lengthFactor, lengthPower } from "./params";
import { unitsOf } from "./presets";
import { declarationOf, declaredSettings, dropSetting, forSetting, readersOf } from "./settings";
import { reading, SETTINGS, takesMaps, valuesOfNode } from "./settings";
import { setValue, sourceAt } from "./text";

/** The text of a new file, and the edit that makes the graph use it. */
export interface Extraction {
  preset: string;
  edit: Edit;
}

export interface Collapse {
  nodes: string[];
  file: string;
  instance: string;
  at: Point;
  /** The settings that have to stay in the graph. */
  locked: string[];
}

function identifier(name: string): string {
  return name.replace(/\W/g, "_").replace(/^(?=\d|bypass$|$)/, "_");
}

/** Why the nodes cannot become one, or undefined. */
export function refuseCollapse(graph: Graph, names: string[]): string | undefined {
  const chosen = new Set(names);
  const between = upstream(graph, names).find(
    ({ name, links }) => !chosen.has(name) && links.some(({ from }) => chosen.has(from.node)),
  );
  return between && `${between.name} lies between the selected nodes, so select it too`;
}

interface Inlet {
  name: string;
  link: string;
  declared: Json;
}

/** One input for each thing outside that the nodes are wired to. */
function inletsOf(graph: Graph, nodes: GraphNode[], chosen: Set<string>): Map<string, Inlet> {
  const inlets = new Map<string, Inlet>();
  const taken = new Set<string>();
  for (const [port, links] of nodes.flatMap(({ json }) => members(member(json, "inputs")))) {
    for (const link of [links].flat().filter((each) => typeof each === "string")) {
      const from = findOutput(graph.nodes, link);
      const declared = from
        ? { type: outputType(graph, from) ?? "*" }
        : interfaceInput(graph, link);
      if (!declared || inlets.has(link) || (from && chosen.has(from.node))) continue;
      const name = freeName(taken, identifier(from ? port : link.slice(1)));
      taken.add(name);
      inlets.set(link, { name, link, declared });
    }
  }
  return inlets;
}

/** What is used outside, or else what nothing uses. The last in the chain comes first. */
function outletsOf(graph: Graph, nodes: GraphNode[], chosen: Set<string>): Map<string, string> {
  const links = allLinks(graph);
  const used = [...links.filter(({ to }) => !chosen.has(to.node)), ...interfaceOutputs(graph)]
    .map(({ from }) => from)
    .filter(({ node }) => chosen.has(node));
  const ends = nodes
    .filter(({ name }) => !links.some(({ from }) => from.node === name))
    .flatMap(
      ({ name, op }) => op?.outputs.slice(0, 1).map((p) => ({ node: name, port: p.name })) ?? [],
    );
  const depth = ({ node }: Socket) => upstream(graph, [node]).length;
  const outlets = new Map<string, string>();
  for (const from of [...used, ...ends].sort((a, b) => depth(b) - depth(a))) {
    const taken = new Set(outlets.values());
    const [link, port] = [outputName(graph, from), identifier(from.port.replace(/^.*\//, ""))];
    if (outlets.has(link)) continue;
    outlets.set(link, freeName(taken, taken.has(port) ? identifier(from.node) : port));
  }
  return outlets;
}

/** Those that the nodes read, and those that their defaults read, in the file's order. */
function settingsUsedBy(graph: Graph, nodes: GraphNode[]): [string, Json][] {
  const declared = declaredSettings(graph.root);
  const values = nodes.flatMap(({ name, json }) => valuesOfNode(name, json));
  const used = new Set(values.flatMap(([path, value]) => settingsIn(value, path.at(-1))));
  for (const name of used) {
    for (const other of settingsIn(member(declared.get(name), "default"))) used.add(other);
  }
  return [...declared].filter(([name]) => used.has(name));
}

/** A setting that nothing else reads goes with the nodes, unless it is part of a preset's face. */
function movingSettings(graph: Graph, used: string[], { nodes, locked }: Collapse): Set<string> {
  const isPreset = members(member(graph.root, "interface")).some(([key]) => key !== "params");
  const moving = new Set<string>();
  for (const name of isPreset ? [] : used.toReversed()) {
    const leaves = readersOf(graph, name).every(([[top, node, setting]]) =>
      top === "nodes" ? nodes.includes(String(node)) : moving.has(String(setting)),
    );
    if (leaves && !locked.includes(name)) moving.add(name);
  }
  return moving;
}

function block(items: [string, string][], indent: string): string {
  const lines = items.map(([key, value]) => `${indent}  ${JSON.stringify(key)}: ${value}`);
  return items.length ? `{\n${lines.join(",\n")}\n${indent}}` : "{}";
}

function presetText(graph: Graph, face: [string, [string, Json][]][], nodes: [string, string][]) {
  const scene = { units: member(graph.scene, "units"), up: member(graph.scene, "up") };
  const printed = (items: [string, Json][]) =>
    items.map(([k, v]): [string, string] => [k, print(v)]);
  const groups = face
    .filter(([key, items]) => items.length || key === "outputs")
    .map(([key, items]): [string, string] => [key, block(printed(items), "    ")]);
  const head = printed(members({ mane: 1, scene: members(scene).length ? scene : undefined }));
  const body: [string, string][] = [
    ["interface", block(groups, "  ")],
    ["nodes", block(nodes, "  ")],
  ];
  return `${block([...head, ...body], "")}\n`;
}

/** A node's own text, with its links to the outside turned to the preset's inputs. */
function rewired(text: string, { name, json }: GraphNode, inlets: Map<string, Inlet>): string {
  const turn = (link: Json): Json => {
    const inlet = typeof link === "string" ? inlets.get(link) : undefined;
    return Array.isArray(link) ? link.map(turn) : inlet ? `$${inlet.name}` : link;
  };
  return members(member(json, "inputs")).reduce(
    (source, [port, links]) => setValue(source, ["inputs", port], turn(links)),
    sourceAt(text, ["nodes", name]) ?? print(json),
  );
}

export function collapse(text: string, graph: Graph, plan: Collapse): Extraction {
  const chosen = new Set(plan.nodes);
  const nodes = [...graph.nodes.values()].filter(({ name }) => chosen.has(name));
  const inlets = inletsOf(graph, nodes, chosen);
  const outlets = outletsOf(graph, nodes, chosen);
  const settings = settingsUsedBy(graph, nodes);
  const names = settings.map(([name]) => name);
  const moving = movingSettings(graph, names, plan);
  const preset = presetText(
    graph,
    [
      ["inputs", [...inlets.values()].map(({ name, declared }) => [name, declared])],
      ["outputs", [...outlets].map(([link, name]) => [name, link])],
      ["params", settings],
    ],
    nodes.map((node) => [node.name, rewired(text, node, inlets)]),
  );

  const table = (items: [string, Json][]) => (items.length ? Object.fromEntries(items) : undefined);
  const instance = {
    preset: plan.file,
    inputs: table([...inlets.values()].map(({ name, link }) => [name, link])),
    params: table(names.filter((name) => !moving.has(name)).map((name) => [name, reference(name)])),
    position: written(plan.at),
  };
  const [first] = outlets.values();
  const through = (from: Socket) => {
    const port = chosen.has(from.node) ? outlets.get(outputName(graph, from)) : undefined;
    return port && (port === first ? plan.instance : `${plan.instance}.${port}`);
  };
  const leaving = allLinks(graph).filter(
    ({ from, to }) => chosen.has(from.node) && !chosen.has(to.node),
  );
  const edit = inTurn([
    redirectOutputs(through),
    redirect(leaving, ({ from }) => through(from)),
    (now) => plan.nodes.reduce((rest, name) => setValue(rest, ["nodes", name], undefined), now),
    (now) => setValue(now, ["nodes", plan.instance], instance),
    ...[...moving].map(dropSetting),
  ]);
  return { preset, edit };
}

/** A parameter of a node inside an instance, and the setting that it is to become. */
export interface Promotion {
  node: GraphNode;
  param: Param;
  name: string;
}

/** Why no setting's default can give the parameter what it has now, or undefined. */
export function refusePromotion(
  { name, json, inner }: GraphNode,
  param: Param,
): string | undefined {
  const written = itemAt(inner ? inner.inherited : json, ["params", param.name]);
  const amount = partsOf(written).value;
  if (param.mapped && readsAttributes(amount)) {
    return `${name}.${param.name} reads attributes, which a setting's default cannot. Give it a plain value first`;
  }
  const isBound = settingsIn(written, param.name).length > 0 || expressionOf(amount) !== undefined;
  return (inner?.depths.get(param.name) ?? 1) > 1 && (isBound || param.type === "path")
    ? `${name}.${param.name} is written in the terms of a nested preset. Promote that preset's own setting instead`
    : undefined;
}

function withSetting(text: string, preset: Preset, units: string, promotion: Promotion): string {
  const { node, param, name } = promotion;
  const { address = "", inherited } = node.inner ?? {};
  const own = unitsOf(preset.root);
  const value = itemAt(inherited, ["params", param.name]);
  const old =
    value === undefined ? value : scaled(value, lengthFactor(lengthPower(param), units, own));
  const holder = members(member(preset.root, "nodes")).find(([key]) =>
    address.startsWith(`${key}/`),
  );
  const place =
    address === node.label || !holder
      ? ["nodes", address, "params", param.name]
      : ["nodes", holder[0], "overrides", `${address.slice(holder[0].length + 1)}.${param.name}`];
  const declared = declarationOf(param, name, old, own);
  return setValue(setValue(text, [...SETTINGS, name], declared), place, reading(name, old));
}

/** An override becomes the instance's value of the setting. If that cannot carry it, it stays. */
function handOver({ node, param, name }: Promotion, instance: string): Edit[] {
  const override = member(node.inner?.overrides, param.name);
  const inherited = itemAt(node.inner?.inherited, ["params", param.name]);
  const [own, old] = [partsOf(override), partsOf(inherited)];
  const hasSameMaps = equal(own.channel, old.channel) && equal(own.curve, old.curve);
  const amount = hasSameMaps && !readsAttributes(own.value) ? own.value : undefined;
  const value = forSetting(param, takesMaps(param, inherited) ? override : amount) ?? null;
  return value === null
    ? []
    : [setAt(placeOfParam(node, param.name), undefined), setParam(instance, name, value)];
}

/** The instance's preset with more settings, as a new `file` that the instance then uses. */
export function promoteInPreset(
  graph: Graph,
  instance: string,
  promotions: Promotion[],
  file: string,
): Extraction | undefined {
  const preset = graph.catalogue.presets?.get(graph.nodes.get(instance)?.opName ?? "");
  if (!preset) return undefined;
  const units = unitsOf(graph.root);
  return {
    preset: promotions.reduce((text, each) => withSetting(text, preset, units, each), preset.text),
    edit: inTurn([
      setNodeKey(instance, "preset", file),
      ...promotions.flatMap((each) => handOver(each, instance)),
    ]),
  };
}
