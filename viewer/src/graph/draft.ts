// Unsaved work: a text, its history, and the text of the file that they all grew from.
import { deleteNode, type Edit } from "./edits";
import { equal, isObject, itemAt, type Json } from "./json";
import { merge, type Conflict } from "./merge";
import { parse, setValue } from "./text";

const HISTORY = 200;

export interface Step {
  text: string;
  /** Where the file and this text both changed. The base still has the file's side. */
  conflicts: Conflict[];
}

export interface Draft extends Step {
  /** The file as it was last merged. Text that cannot be read never replaces a readable base. */
  base: string;
  past: Step[];
  future: Step[];
}

export interface OpenConflict extends Conflict {
  mine: Json | undefined;
  theirs: Json | undefined;
}

function stepOf({ text, conflicts }: Step): Step {
  return { text, conflicts };
}

/** With `amends`, the step takes the place of the present one. */
export function advanced(draft: Draft, step: Step, amends = false): Draft {
  const past = amends ? draft.past : [...draft.past, stepOf(draft)].slice(-HISTORY);
  return { ...step, base: draft.base, past, future: [] };
}

export function undone(draft: Draft): Draft {
  const { base, past, future } = draft;
  const step = past.at(-1);
  return step
    ? { ...step, base, past: past.slice(0, -1), future: [...future, stepOf(draft)] }
    : draft;
}

export function redone(draft: Draft): Draft {
  const { base, past, future } = draft;
  const step = future.at(-1);
  return step
    ? { ...step, base, past: [...past, stepOf(draft)], future: future.slice(0, -1) }
    : draft;
}

function isReadable(text: string): boolean {
  return isObject(parse(text).value);
}

/**
 * Makes the change from `from` to `to` in every step, so that no undo discards it.
 * Undefined if that cannot be done.
 */
export function joined(draft: Draft, from: string, to: string): Draft | undefined {
  const join = (step: Step) => merge(from, step.text, to, step.conflicts);
  const now = isReadable(to) || !isReadable(draft.text) ? join(draft) : undefined;
  const all = (steps: Step[]) => steps.flatMap((step) => join(step) ?? []);
  return now && { ...now, base: draft.base, past: all(draft.past), future: all(draft.future) };
}

/** The draft after the file has become `disk`. */
export function rebased(draft: Draft, disk: string): Draft {
  const next = joined(draft, draft.base, disk);
  return next ? { ...next, base: disk } : draft;
}

/** The conflicts whose sides still differ, with both values. */
export function openConflicts({ text, base, conflicts }: Step & { base: string }): OpenConflict[] {
  if (conflicts.length === 0) return [];
  const [page, file] = [parse(text).value, parse(base).value];
  return conflicts.flatMap((conflict) => {
    const mine = conflict.removed ? undefined : itemAt(page, conflict.path);
    const theirs = itemAt(file, conflict.path);
    const node = conflict.path[0] === "nodes" ? conflict.path.slice(0, 2) : [];
    const isGone = conflict.path.length > 2 && itemAt(page, node) === undefined;
    return equal(mine, theirs) || isGone ? [] : { ...conflict, mine, theirs };
  });
}

export function settle({ path }: Conflict, value: Json | undefined): Edit {
  const isNode = path.length === 2 && path[0] === "nodes";
  if (isNode && value === undefined) return deleteNode(String(path[1]));
  return (text) => setValue(text, path, value);
}
