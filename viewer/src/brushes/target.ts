// The node that the brushes work on, and the file that it keeps its strokes in.
import { freeName } from "../graph/edits";
import { itemAt } from "../graph/json";
import type { GraphNode } from "../graph/model";
import { effectiveValue } from "../graph/params";
import type { Brushed, State } from "../session/store";

/** The selected `sculpt` or `paint`, if it is of the graph's own file and can be evaluated. */
export function brushedOf(state: State): Brushed | undefined {
  const node = state.graph.nodes.get(state.selection.at(-1) ?? "");
  if (!node || node.bypass || !state.usable.has(node.name)) return undefined;
  if (node.opName === "sculpt") return { node: node.name };
  const [map, kind] = ["name", "kind"].map((name) => effectiveValue(node, name, state));
  return node.opName === "paint" && typeof map === "string" && typeof kind === "string"
    ? { node: node.name, map, kind }
    : undefined;
}

export function tableName(map: string, table: string): string {
  return `paint:${map}:${table}`;
}

export function attributesOf({ map }: Brushed): string[] {
  return map === undefined
    ? ["selected", "frozen"]
    : ["grids", "texels"].map((table) => tableName(map, table));
}

function pathOf(node: GraphNode): unknown {
  return itemAt(node.json, ["params", "path"]);
}

function plain(name: string): string {
  return name.replaceAll(/[^\p{L}\p{N}_-]+/gu, "_").slice(0, 30);
}

/** The node's own, unless it shares that with a copy or the server may not write it. */
export function fileFor({ graph, file }: State, node: GraphNode): string {
  const taken = new Set([...graph.nodes.values()].filter((each) => each !== node).map(pathOf));
  const [own, extension] = [pathOf(node), `.${node.opName}`];
  const isWritable = (path: string) => !/^\/|(^|\/)\.[^/]|\$|####/.test(path);
  if (typeof own === "string" && own.endsWith(extension) && isWritable(own) && !taken.has(own)) {
    return own;
  }
  const stem = `${plain(file.replace(/\.\w+$/, ""))}.${plain(node.name)}`;
  return freeName({ has: (name) => taken.has(name + extension) }, stem) + extension;
}
