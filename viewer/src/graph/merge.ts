// A three-way merge by value: the page's changes are made again in the other text, which keeps
// that text's layout and comments.
import { freeName, inTurn, renameNode, stemOf } from "./edits";
import { fromParts, hasMaps, PARTS, partsOf, type Parts } from "./forms";
import { equal, isObject, keysOf, member, members, type Json, type Path } from "./json";
import { readGraph } from "./model";
import { parse, setValue } from "./text";

/** Where both sides changed. Mine stands there, unless it is a removal. */
export interface Conflict {
  path: Path;
  /** I removed what the other side edited, and the text keeps theirs. */
  removed?: boolean;
}

export interface Merged {
  text: string;
  conflicts: Conflict[];
}

type Rename = [from: string, to: string];
type Side = Json | undefined;

const NO_OPERATORS = { operators: [], bases: new Map<string, string>() };

/**
 * `earlier` are conflicts that mine has yet to settle. Undefined when both sides changed and one of
 * them does not parse.
 */
export function merge(
  base: string,
  mine: string,
  theirs: string,
  earlier: Conflict[] = [],
): Merged | undefined {
  if (theirs === base) return { text: mine, conflicts: earlier };
  if (mine === base || mine === theirs) return { text: theirs, conflicts: [] };
  if (!isObject(parse(mine).value) || !isObject(parse(theirs).value)) return undefined;

  mine = renamed(mine, findRivals(base, mine, theirs));
  const byMe = findRenames(base, mine, theirs);
  [base, theirs] = [renamed(base, byMe), renamed(theirs, byMe)];
  const byThem = findRenames(base, theirs, mine);
  [base, mine] = [renamed(base, byThem), renamed(mine, byThem)];
  const merged: Merged = { text: theirs, conflicts: [] };
  mergeAt(merged, [], parse(base).value, parse(mine).value, parse(theirs).value);
  const isNew = ({ path }: Conflict) =>
    !merged.conflicts.some((each) => equal([...each.path], [...path]));
  merged.conflicts.push(...earlier.map((each) => moved(each, byThem)).filter(isNew));
  return merged;
}

function moved(conflict: Conflict, renames: Rename[]): Conflict {
  const [, to] = renames.find(([from]) => from === conflict.path[1]) ?? [];
  return to && conflict.path[0] === "nodes"
    ? { ...conflict, path: conflict.path.with(1, to) }
    : conflict;
}

function nodesOf(text: string): Side {
  return member(parse(text).value, "nodes");
}

function renamed(text: string, renames: Rename[]): string {
  const renaming = inTurn(renames.map(([from, to]) => renameNode(from, to)));
  return renames.length ? renaming(text, readGraph(text, NO_OPERATORS)) : text;
}

function onlyIn(nodes: Side, other: Side): string[] {
  return keysOf(nodes).filter((name) => member(other, name) === undefined);
}

/** Free names for my new nodes whose names the other side has given to different ones. */
function findRivals(...texts: [base: string, mine: string, theirs: string]): Rename[] {
  const [base, mine, theirs] = texts.map(nodesOf);
  const taken = new Set(keysOf(base, mine, theirs));
  return onlyIn(mine, base)
    .filter((name) => member(theirs, name) && !equal(member(mine, name), member(theirs, name)))
    .map((name) => {
      const free = freeName(taken, stemOf(name));
      taken.add(free);
      return [name, free];
    });
}

/**
 * The leader's renames that the follower can take. A rename is certain when one node went, and just
 * one came that differs from it only in its name and position. Anything less is a removal.
 */
function findRenames(...texts: [base: string, leader: string, follower: string]): Rename[] {
  const [before, after, follower] = texts.map(nodesOf);
  const [gone, added] = [onlyIn(before, after), onlyIn(after, before)];
  const essence = (node: Side, changed: string[]): Json => {
    const isChanged = (link: Json) =>
      typeof link === "string" &&
      changed.some((name) => `${link}.`.startsWith(`${name}.`) || link.startsWith(`${name}/`));
    const inputs = members(member(node, "inputs")).map(([port, links]) => [
      port,
      [links].flat().map((link) => (isChanged(link) ? null : link)),
    ]);
    return { ...(isObject(node) ? node : {}), position: undefined, inputs };
  };
  const pairs = gone.flatMap((from) =>
    added
      .filter((to) => equal(essence(member(before, from), gone), essence(member(after, to), added)))
      .map((to): Rename => [from, to]),
  );
  const isSole = ([from, to]: Rename) =>
    pairs.filter(([a, b]) => a === from || b === to).length === 1;
  return pairs.filter((pair) => isSole(pair) && member(follower, pair[1]) === undefined);
}

function isParameter(path: Path): boolean {
  const [top, , group, key] = path;
  const ofNode = top === "nodes" && (group === "params" || group === "overrides");
  return path.length === 4 && (ofNode || (top === "interface" && key === "default"));
}

/** The members of two forms, such as "keys" and "expr", would make nonsense together. */
function differInForm(mine: Side, theirs: Side): boolean {
  const has = (side: Side, key: string) => member(side, key) !== undefined;
  const differs = (key: string) => has(mine, key) !== has(theirs, key);
  return hasMaps(mine) || hasMaps(theirs) || differs("keys") || differs("expr");
}

/** The amount, channel and ramp are each one value. Undefined if both sides changed the same. */
function mergeParts(...sides: [base: Side, mine: Side, theirs: Side]): Json | undefined {
  const [base, mine, theirs] = sides.map(partsOf) as [Parts, Parts, Parts];
  const parts: Parts = {};
  for (const part of PARTS) {
    const isMine = !equal(mine[part], base[part]);
    if (isMine && !equal(theirs[part], base[part]) && !equal(theirs[part], mine[part]))
      return undefined;
    parts[part] = isMine ? mine[part] : theirs[part];
  }
  if (parts.value === undefined) return undefined;
  return sides.every(hasMaps) ? { ...parts } : fromParts(parts);
}

/** A revision is one of the file at its side's `path`, so then both count as having changed that. */
function areRivalStrokes(...params: [base: Side, mine: Side, theirs: Side]): boolean {
  return new Set(params.map((side) => member(side, "revision"))).size === 3;
}

function mergeAt(merged: Merged, path: Path, base: Side, mine: Side, theirs: Side): void {
  if (equal(mine, base) || equal(mine, theirs)) return;
  // "params" and "inputs" come and go with their members, so an absent one is an empty one.
  const isTable =
    path[0] === "nodes"
      ? path.length === 3
      : path.length <= (path[0] === "interface" ? 2 : 1) && path.length > 0;
  const isWhole = isParameter(path) && differInForm(mine, theirs);
  const opens = (side: Side) => !isWhole && (isObject(side) || (isTable && side === undefined));
  const joint = isWhole && !equal(theirs, base) ? mergeParts(base, mine, theirs) : undefined;
  if (joint !== undefined) {
    merged.text = setValue(merged.text, path, joint);
    return;
  }
  // Settings mean nothing to another operator.
  const isOneOperator = path.length !== 2 || equal(member(mine, "op"), member(theirs, "op"));
  if (!equal(theirs, base) && opens(mine) && opens(theirs) && isOneOperator) {
    const isPaired = path.length === 3 && areRivalStrokes(base, mine, theirs);
    for (const key of keysOf(mine, base)) {
      const before = isPaired && key === "path" ? null : member(base, key);
      mergeAt(merged, [...path, key], before, member(mine, key), member(theirs, key));
    }
    return;
  }
  const conflict = !equal(theirs, base);
  if (conflict) merged.conflicts.push(mine === undefined ? { path, removed: true } : { path });
  if (!conflict || mine !== undefined) merged.text = setValue(merged.text, path, mine);
}
