// A three-way merge by value: the page's changes are made again in the other text, which keeps
// that text's layout and comments.
import { inTurn, renameNode } from "./edits";
import { equal, isObject, keysOf, member, type Json, type Path } from "./json";
import { readGraph } from "./model";
import { parse, setValue } from "./text";

export interface Merged {
  text: string;
  /** Where both sides changed. Mine stands there, unless it deletes what the other side edited. */
  conflicts: Path[];
}

type Side = Json | undefined;

const NO_OPERATORS = { operators: [], bases: new Map<string, string>() };

/** Undefined when both sides changed and one of them does not parse. */
export function merge(base: string, mine: string, theirs: string): Merged | undefined {
  if (mine === base || mine === theirs) return { text: theirs, conflicts: [] };
  if (theirs === base) return { text: mine, conflicts: [] };
  if (!isObject(parse(mine).value) || !isObject(parse(theirs).value)) return undefined;

  [base, theirs] = followRenames(base, mine, theirs);
  [base, mine] = followRenames(base, theirs, mine);
  const merged: Merged = { text: theirs, conflicts: [] };
  mergeAt(merged, [], parse(base).value, parse(mine).value, parse(theirs).value);
  return merged;
}

/** The base and the follower, with the names that the leader has given to nodes. */
function followRenames(base: string, leader: string, follower: string): [string, string] {
  const [before, after, other] = [base, leader, follower].map((text) =>
    member(parse(text).value, "nodes"),
  );
  const renames = findRenames(before, after).filter(([, to]) => member(other, to) === undefined);
  const renaming = inTurn(renames.map(([from, to]) => renameNode(from, to)));
  const renamed = (text: string) =>
    renames.length ? renaming(text, readGraph(text, NO_OPERATORS)) : text;
  return [renamed(base), renamed(follower)];
}

/** A rename keeps a node's place in the file: a new name with the operator of one that went. */
function findRenames(base: Side, mine: Side): [string, string][] {
  const gone = keysOf(base).filter((name) => member(mine, name) === undefined);
  const added = keysOf(mine).filter((name) => member(base, name) === undefined);
  const signature = (nodes: Side, other: Side, name: string): Json => {
    const names = keysOf(nodes);
    const keptBefore = names.slice(0, names.indexOf(name)).filter((key) => member(other, key));
    return [keptBefore.length, member(member(nodes, name), "op") ?? null];
  };
  return gone.flatMap((from) => {
    const at = added.findIndex((to) =>
      equal(signature(base, mine, from), signature(mine, base, to)),
    );
    return at < 0 ? [] : added.splice(at, 1).map((to): [string, string] => [from, to]);
  });
}

function mergeAt(merged: Merged, path: Path, base: Side, mine: Side, theirs: Side): void {
  if (equal(mine, base) || equal(mine, theirs)) return;
  // "params" and "inputs" come and go with their members, so an absent one is an empty one.
  const isTable = path[0] === "nodes" ? path.length === 3 : path.length === 1;
  const opens = (side: Side) => isObject(side) || (isTable && side === undefined);
  if (!equal(theirs, base) && opens(mine) && opens(theirs) && !isRival(path, base)) {
    for (const key of keysOf(mine, base)) {
      mergeAt(merged, [...path, key], member(base, key), member(mine, key), member(theirs, key));
    }
    return;
  }
  const conflict = !equal(theirs, base);
  if (conflict) merged.conflicts.push(path);
  if (!conflict || mine !== undefined) merged.text = setValue(merged.text, path, mine);
}

/** Two nodes that were added under one name have nothing in common to merge. */
function isRival(path: Path, base: Side): boolean {
  return path.length === 2 && path[0] === "nodes" && base === undefined;
}
