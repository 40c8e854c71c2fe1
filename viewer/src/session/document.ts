// The graph's text: edits, their history, saving, and changes that come from the disk.
import { advanced, openConflicts, rebased, redone, settle, undone } from "../graph/draft";
import type { Draft, OpenConflict } from "../graph/draft";
import { EMPTY_GRAPH, renameNode, type Edit } from "../graph/edits";
import { equal, itemAt, print, type Json } from "../graph/json";
import { readGraph } from "../graph/model";
import { expand } from "../graph/presets";
import { lostComments, parse } from "../graph/text";
import { commitTyping } from "../shell/focus";
import { defaultSubject } from "./cast";
import { ask } from "./connection";
import { select, selecting } from "./controls";
import type { DiskText } from "./protocol";
import { get, notify, reason, set, type State } from "./store";

/** The steps to redo as they were before the drag under way made its step in the history. */
let beforeDrag: Draft["future"] | undefined;
/** A save needs the stamp that the one before it gets. */
let saving = Promise.resolve();

/** The strokes that have yet to reach the text. Undo, redo and save wait their turn behind them. */
let strokes: Promise<void> | undefined;

export function holdHistory(work: () => Promise<void> | void): void {
  const turn = (strokes ?? Promise.resolve()).then(work).finally(() => {
    if (strokes === turn) strokes = undefined;
  });
  strokes = turn;
}

function afterStrokes(action: () => void): void {
  if (strokes) holdHistory(action);
  else action();
}

export function isDirty({ text, base }: State): boolean {
  return text !== base;
}

/** A file that does not exist yet, or is blank, is an empty graph. */
export function orEmpty(text: string | null | undefined): string {
  return text?.trim() ? text : EMPTY_GRAPH;
}

/** The state that follows from a draft. */
export function reading(draft: Draft, state = get()): Partial<State> {
  const { text, conflicts, base, past, future } = draft;
  const graph = readGraph(text, state.graph.catalogue);
  const { whole, levels } = expand(graph);
  const inside = [...levels.keys()].findLast((name) =>
    `${state.inside ?? ""}/`.startsWith(`${name}/`),
  );
  const level = levels.get(inside ?? "") ?? graph;
  const kept = whole.nodes.has(state.viewed ?? "");
  const next = {
    ...{ text, conflicts, base, past, future, graph, whole, levels, inside, level },
    viewed: kept ? state.viewed : defaultSubject(graph),
    pinned: kept && state.pinned,
    restored: state.restored && text !== base,
  };
  const selection = state.selection.filter((name) => level.nodes.has(name));
  return { ...next, ...selecting(selection, { ...state, ...next }) };
}

/** Replaces the text, as a step that can be undone. */
function commit(text: string, alongside: Partial<State>): void {
  const before = get();
  const { conflicts = before.conflicts } = alongside;
  if (text === before.text && conflicts === before.conflicts) return;
  const draft = advanced(before, { text, conflicts }, beforeDrag !== undefined);
  if (before.dragging) beforeDrag ??= before.future;
  set({ ...alongside, ...reading(draft, { ...before, ...alongside }) });
}

export function setDragging(dragging: boolean): void {
  beforeDrag = undefined;
  set({ dragging });
}

/** Takes back the edits of the drag under way. */
export function revertDrag(): void {
  if (beforeDrag) set(reading({ ...undone(get()), future: beforeDrag }));
}

/** `alongside` is state that changes with the text. Comments that have gone to `moved` are not lost. */
export function apply(edit: Edit, alongside: Partial<State> = {}, moved = ""): void {
  const { text, base, graph, messageBytes } = get();
  if (graph.error) {
    notify("warning", `Mend the file in a text editor first: ${graph.error}`);
    return;
  }
  const next = edit(text, graph);
  if (new Blob([JSON.stringify([next, base])]).size + 4096 > messageBytes) {
    notify("warning", "That edit would make the graph larger than the server accepts");
    return;
  }
  const lost = lostComments(text, next, moved);
  if (lost.length === 0) {
    commit(next, alongside);
    return;
  }
  const proceed = () => commit(edit(get().text, get().graph), alongside);
  const title = `This edit drops ${lost.length === 1 ? "a comment" : `${lost.length} comments`}`;
  set({ confirmation: { title, detail: lost.join("\n"), action: "Edit anyway", proceed } });
}

export function panelOf({ renamed }: State, name: string): string {
  return renamed?.name === name ? renamed.panel : name;
}

export function rename(from: string, to: string): void {
  const { graph, viewed } = get();
  if (to === from) return;
  if (!to || graph.nodes.has(to)) {
    notify("warning", to ? `There is already a node called ${to}` : "A node needs a name");
  } else if (openConflicts(get()).some(({ path }) => path[0] === "nodes" && path[1] === from)) {
    notify("warning", `Settle the conflict in ${from} before renaming it`);
  } else {
    const renamed = { name: to, panel: panelOf(get(), from) };
    apply(renameNode(from, to), {
      selection: [to],
      viewed: viewed === from ? to : viewed,
      renamed,
    });
  }
}

export function undo(): void {
  afterStrokes(() => set(reading(undone(get()))));
}

export function redo(): void {
  afterStrokes(() => set(reading(redone(get()))));
}

/** Goes back to the file's text. It can be undone. */
export function discardEdits(): void {
  commit(get().base, { conflicts: [] });
}

export function settleConflict(conflict: OpenConflict, side: "mine" | "theirs"): void {
  const conflicts = get().conflicts.filter(({ path }) => !equal([...path], [...conflict.path]));
  apply(settle(conflict, conflict[side]), { conflicts });
}

export function placeOf({ path }: OpenConflict): string {
  return (
    path[0] === "nodes"
      ? path.filter((key, at) => at !== 0 && (at !== 2 || key !== "params"))
      : path
  ).join(".");
}

export function sideOf(value: Json | undefined): string {
  return value === undefined ? "removed" : print(value);
}

/** A change from elsewhere may take the selected node's name away, or give it to another node. */
export function leaveReplacedNode(from: string, to: string): void {
  const { graph, whole, selection } = get();
  const name = selection.at(-1) ?? "";
  const node = graph.nodes.get(whole.nodes.get(name)?.inner?.instance ?? name);
  if (!node || parse(to).error) return;
  const [was, is] = [from, to].map((text) => itemAt(parse(text).value, ["nodes", node.name]));
  if ((was === undefined) === (is === undefined) || equal(is, node.json)) return;
  commitTyping();
  select([]);
}

export function takeDisk({ text: written, stamp }: DiskText): void {
  const disk = { text: orEmpty(written), stamp };
  leaveReplacedNode(get().base, disk.text);
  const before = get();
  const draft = rebased(before, disk.text);
  set({ ...reading(draft), disk });
  if (draft.text === before.text) return;
  notify("info", `Reloaded ${before.file}${isDirty(get()) ? ", keeping your unsaved edits" : ""}`);
}

async function write(): Promise<void> {
  const { text, disk } = get();
  try {
    const { stamp } = await ask({ type: "save", text, base: disk.stamp });
    const saved = { disk: { text, stamp }, base: text, conflicts: [] };
    set({ ...saved, restored: false, saveFailure: undefined });
  } catch (error) {
    set({ saveFailure: { text, why: reason(error).replace(/^not saved, because /, "") } });
  }
}

/** What of the file a save would discard. */
function overwritten(state: State): string {
  if (state.base !== state.disk.text) {
    return "It has changes that could not be merged with yours. Saving discards them.";
  }
  return openConflicts(state)
    .filter(({ removed }) => !removed)
    .map((each) => `${placeOf(each)}: ${sideOf(each.mine)} replaces ${sideOf(each.theirs)}`)
    .join("\n");
}

export function save(): void {
  afterStrokes(saveNow);
}

function saveNow(): void {
  const proceed = () => void (saving = saving.then(write));
  const [title, detail] = [`Replace ${get().file}?`, overwritten(get())];
  if (detail) set({ confirmation: { title, detail, action: "Replace", proceed } });
  else proceed();
}
