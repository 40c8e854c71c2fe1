// The graph's text: edits, their history, saving, and changes that come from the disk.
import { EMPTY_GRAPH, renameNode, type Edit } from "../graph/edits";
import { merge } from "../graph/merge";
import { readGraph } from "../graph/model";
import { lostComments } from "../graph/text";
import { defaultSubject } from "./cast";
import { ask } from "./connection";
import type { DiskText } from "./protocol";
import { get, notify, reason, set, type State } from "./store";

const HISTORY = 200;

/** Whether the drag under way has made its step in the history. */
let dragRecorded = false;
/** A save needs the stamp that the one before it gets. */
let saving = Promise.resolve();

export function isDirty({ text, disk }: State): boolean {
  return text !== disk.text;
}

/** A file that does not exist yet, or is blank, is an empty graph. */
export function orEmpty(text: string | null | undefined): string {
  return text?.trim() ? text : EMPTY_GRAPH;
}

/** The state that follows from a text. */
export function reading(text: string, state = get()): Partial<State> {
  const graph = readGraph(text, state.graph.catalogue);
  const kept = graph.error !== undefined || graph.nodes.has(state.viewed ?? "");
  return {
    text,
    graph,
    selection: state.selection.filter((name) => graph.nodes.has(name)),
    viewed: kept ? state.viewed : defaultSubject(graph),
    pinned: kept && state.pinned,
  };
}

/** Replaces the text, as a step that can be undone. */
function commit(next: string, state: State): void {
  if (next === state.text) return;
  const continues = state.dragging && dragRecorded;
  dragRecorded = state.dragging;
  const past = continues ? state.past : [...state.past, state.text].slice(-HISTORY);
  set({ ...reading(next, state), past, future: [] });
}

/** Merges an external change into every step of the undo history, so that no undo discards it. */
export function adopt(next: string): void {
  const { text, past, future, graph } = get();
  if (next === text) return;
  const rebased = (steps: string[]) =>
    graph.error ? [] : steps.flatMap((step) => merge(text, step, next)?.text ?? []);
  set({ ...reading(next), past: rebased(past), future: rebased(future) });
}

export function setDragging(dragging: boolean): void {
  dragRecorded = false;
  set({ dragging });
}

/** `alongside` is state that changes with the text. */
export function apply(edit: Edit, alongside: Partial<State> = {}): void {
  const { text, graph, messageBytes } = get();
  if (graph.error) {
    notify("error", `Mend the file in a text editor first: ${graph.error}`);
    return;
  }
  const next = edit(text, graph);
  if (new Blob([JSON.stringify({ type: "save", text: next })]).size + 128 > messageBytes) {
    notify("error", "That edit would make the graph larger than the server accepts");
    return;
  }
  const lost = lostComments(text, next);
  if (lost.length === 0) {
    commit(next, { ...get(), ...alongside });
    return;
  }
  const proceed = () => {
    commit(edit(get().text, get().graph), { ...get(), ...alongside });
  };
  const title = `This edit drops ${lost.length === 1 ? "a comment" : `${lost.length} comments`}`;
  set({ confirmation: { title, detail: lost.join("\n"), action: "Edit anyway", proceed } });
}

export function rename(from: string, to: string): void {
  const { graph, viewed } = get();
  if (to === from) return;
  if (!to || graph.nodes.has(to)) {
    notify("warning", to ? `There is already a node called ${to}` : "A node needs a name");
    return;
  }
  apply(renameNode(from, to), { selection: [to], viewed: viewed === from ? to : viewed });
}

export function undo(): void {
  const { past, text, future } = get();
  const previous = past.at(-1);
  if (previous === undefined) return;
  set({ ...reading(previous), past: past.slice(0, -1), future: [...future, text] });
}

export function redo(): void {
  const { past, text, future } = get();
  const next = future.at(-1);
  if (next === undefined) return;
  set({ ...reading(next), past: [...past, text], future: future.slice(0, -1) });
}

export function takeDisk({ text: written, stamp }: DiskText): void {
  const { base, text, file } = get();
  const disk = { text: orEmpty(written), stamp };
  const merged = merge(base, text, disk.text);
  const unreadable = `${file} changed on disk and cannot be read. Your edits are kept.`;
  const notices = get().notices.filter((notice) => notice.text !== unreadable);
  set({ disk, base: merged ? disk.text : base, notices });
  if (!merged) {
    notify("warning", unreadable);
    return;
  }
  adopt(merged.text);
  if (merged.conflicts.length) {
    const places = merged.conflicts.map((path) => path.join(".")).join(", ");
    notify("error", `${file} changed on disk where you have unsaved edits. Check ${places}.`);
  } else if (merged.text !== text) {
    const kept = merged.text === disk.text ? "" : ", keeping your unsaved edits";
    notify("info", `Reloaded ${file}${kept}`);
  }
}

async function write(): Promise<void> {
  const { text, disk, file } = get();
  try {
    const { stamp } = await ask({ type: "save", text, base: disk.stamp });
    set({ disk: { text, stamp }, base: text });
  } catch (error) {
    notify("error", `${file} was not saved: ${reason(error)}`);
  }
}

export function save(): void {
  const { base, disk, file } = get();
  const proceed = () => void (saving = saving.then(write));
  if (base === disk.text) {
    proceed();
    return;
  }
  const detail = "It has changes that could not be merged with yours. Saving discards them.";
  set({ confirmation: { title: `Replace ${file}?`, detail, action: "Replace", proceed } });
}
