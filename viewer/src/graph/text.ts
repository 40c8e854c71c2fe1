// Edits to JSON text that touch only the characters they must. jsonc-parser finds the places; its
// own modify() is not used, because it reformats whole lines and drops neighbouring comments.
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  visit,
  type Node,
  type ParseError,
} from "jsonc-parser";
import { equal, isObject, keysOf, member, print, type Json, type Path } from "./json";

const LINE_WIDTH = 120;

export type Parsed = { value: Json; error?: never } | { value?: never; error: string };

export function parse(text: string): Parsed {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (root && !first) return { value: valueOf(root) };
  const line = text.slice(0, first?.offset).split("\n").length;
  const code = first ? printParseErrorCode(first.error) : "ValueExpected";
  return { error: `line ${line}: ${code.replace(/\B[A-Z]/g, " $&").toLowerCase()}` };
}

/** Sets the value at `path`, creating the objects on the way. `undefined` removes it. */
export function setValue(text: string, path: Path, value: Json | undefined): string {
  const node = find(text, path);
  if (value === undefined) return node ? remove(text, node) : text;
  if (node) return replace(text, path, node, value);
  const key = String(path.at(-1));
  const parent = find(text, path.slice(0, -1));
  if (parent?.type !== "object") return setValue(text, path.slice(0, -1), { [key]: value });
  const item = `${JSON.stringify(key)}: ${print(value)}`;
  const ownLine =
    path[0] === "nodes" ? path.length === 2 : path.length === 3 && path[1] === "params";
  return append(text, parent, item, ownLine);
}

/** Adds nodes after the last, in one pass however many they are. */
export function appendNodes(text: string, [first, ...rest]: [string, Json][]): string {
  if (!first) return text;
  const started = setValue(text, ["nodes", first[0]], first[1]);
  const item = find(started, ["nodes", first[0]])?.parent;
  if (!item) return started;
  const gap = `,${lineBreak(started)}${indentAt(started, item.offset)}`;
  const items = rest.map(([name, node]) => `${gap}${JSON.stringify(name)}: ${print(node)}`);
  return splice(started, end(item), end(item), items.join(""));
}

/** A value as it is written, with its layout and comments. */
export function sourceAt(text: string, path: Path): string | undefined {
  const node = find(text, path);
  return node && text.slice(node.offset, end(node));
}

export function renameKey(text: string, path: Path, name: string): string {
  const key = find(text, path)?.parent?.children?.[0];
  return key ? splice(text, key.offset, end(key), JSON.stringify(name)) : text;
}

/** The comments of `before` that none of the texts `after` it has. */
export function lostComments(before: string, ...after: string[]): string[] {
  const had = comments(before);
  const kept = had.length ? after.flatMap(comments) : [];
  return had.filter((comment) => {
    const index = kept.indexOf(comment);
    if (index >= 0) kept.splice(index, 1);
    return index < 0;
  });
}

function comments(text: string): string[] {
  const found: string[] = [];
  visit(text, { onComment: (offset, length) => found.push(text.slice(offset, offset + length)) });
  return found;
}

function valueOf(node: Node): Json {
  return getNodeValue(node) as Json;
}

function find(text: string, path: Path): Node | undefined {
  const root = parseTree(text, [], { allowTrailingComma: true });
  return root && findNodeAtLocation(root, [...path]);
}

function end(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, from: number, to: number, insert = ""): string {
  return text.slice(0, from) + insert + text.slice(to);
}

/** The text of its line that precedes `offset`. */
function lead(text: string, offset: number): string {
  return text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset);
}

function startsLine(text: string, offset: number): boolean {
  return lead(text, offset).trim() === "";
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(lead(text, offset))?.[0] ?? "";
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(end(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Descends as far as the two values are alike, so that the layout and comments there survive. */
function replace(text: string, path: Path, node: Node, value: Json): string {
  const old = valueOf(node);
  if (equal(old, value)) return text;
  if (isObject(old) && isObject(value)) {
    return keysOf(value, old)
      .filter((key) => !equal(member(old, key), member(value, key)))
      .reduce((result, key) => setValue(result, [...path, key], member(value, key)), text);
  }
  if (Array.isArray(old) && Array.isArray(value)) {
    const edited = replaceItems(text, path, node, old, value);
    if (edited !== undefined) return edited;
  }
  return splice(text, node.offset, end(node), print(value));
}

/** Handles items changed in place, one added and one removed. */
function replaceItems(text: string, path: Path, node: Node, old: Json[], items: Json[]) {
  if (old.length === items.length) {
    return items.reduce<string>(
      (result, item, i) => (equal(item, old[i]) ? result : setValue(result, [...path, i], item)),
      text,
    );
  }
  const [shorter, longer] = old.length < items.length ? [old, items] : [items, old];
  const at = longer.findIndex((item, index) => !equal(item, shorter[index]));
  if (!equal(longer.slice(at + 1), shorter.slice(at))) return undefined;
  const child = node.children?.[at];
  if (longer === old) return child && remove(text, child);
  const item = print(items[at] ?? null);
  if (!child) return append(text, node, item, false);
  const gap = startsLine(text, child.offset) ? lineBreak(text) + indentAt(text, child.offset) : " ";
  return splice(text, child.offset, child.offset, `${item},${gap}`);
}

function lineBreak(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

function append(text: string, parent: Node, item: string, ownLine: boolean): string {
  const children = parent.children ?? [];
  const last = children.at(-1);
  if (!last) return fill(text, parent, item, ownLine);
  const comma = commaAfter(text, last);
  const column = lead(text, end(last)).length;
  const onePerLine = children.every((child) => startsLine(text, child.offset));
  if (!ownLine && !onePerLine && column + item.length + 4 <= LINE_WIDTH) {
    return splice(text, end(last), end(last), `, ${item}`);
  }
  // A comment at the end of the line belongs to the item before it.
  const after = comma === undefined ? end(last) : comma + 1;
  const remark = /^(?:[ \t]*\/\*(?:(?!\*\/).)*\*\/)*(?:[ \t]*\/\/.*)?/.exec(text.slice(after));
  const at = after + (remark?.[0].length ?? 0);
  const model = children.findLast((child) => startsLine(text, child.offset));
  const indent = model ? indentAt(text, model.offset) : `${indentAt(text, parent.offset)}  `;
  const added = splice(text, at, at, lineBreak(text) + indent + item + (comma ? "," : ""));
  return comma ? added : splice(added, end(last), end(last), ",");
}

/** Puts the first item into an empty object or array. */
function fill(text: string, parent: Node, item: string, ownLine: boolean): string {
  const inside = text.slice(parent.offset + 1, end(parent) - 1);
  const margin = lineBreak(text) + indentAt(text, parent.offset);
  const filled =
    ownLine || inside.includes("\n")
      ? `${inside.trimEnd()}${margin}  ${item}${margin}`
      : inside + item;
  return splice(text, parent.offset + 1, end(parent) - 1, filled);
}

function remove(text: string, value: Node): string {
  const item = value.parent?.type === "property" ? value.parent : value;
  const siblings = item.parent?.children ?? [];
  const comma = commaAfter(text, item);
  if (comma !== undefined) {
    return cut(splice(text, comma, comma + 1), item.offset, end(item));
  }
  const previous = siblings[siblings.indexOf(item) - 1];
  const before = previous && commaAfter(text, previous);
  if (before === undefined) return cut(text, item.offset, end(item));
  if (text.slice(before + 1, item.offset).trim() === "") return splice(text, before, end(item));
  return splice(cut(text, item.offset, end(item)), before, before + 1);
}

/** Cuts a range with the spaces that set it off, and its line if nothing else is on it. */
function cut(text: string, from: number, to: number): string {
  const [rest = "", newline] = /^[ \t]*(\r?\n)?/.exec(text.slice(to)) ?? [];
  if (!newline) return splice(text, from, to + rest.length);
  const before = lead(text, from);
  const start = from - (before.length - before.trimEnd().length);
  return splice(text, start, to + rest.length, before.trim() ? newline : "");
}
