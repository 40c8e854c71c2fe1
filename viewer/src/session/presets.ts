// Presets in the page: learning of them from the server, entering instances, and making new ones.
import type { Extraction } from "../graph/extraction";
import { presetKey } from "../graph/model";
import type { Operator, Preset } from "../graph/operators";
import { readPreset, resultsOf } from "../graph/presets";
import { commitTyping } from "../shell/focus";
import { ask } from "./connection";
import { selecting } from "./controls";
import { apply, reading } from "./document";
import type { Verdict } from "./protocol";
import { get, set } from "./store";

/** By the server's paths. It sends a text only when that has changed. */
const texts = new Map<string, string>();
/** By key, what the server last said of a preset, so that it is read only when that changes. */
const accounts = new Map<string, string>();

export function takeTexts({ preset_texts = {} }: Verdict): void {
  for (const [file, text] of Object.entries(preset_texts)) texts.set(file, text);
}

function setPresets(presets: ReadonlyMap<string, Preset>): void {
  const next = (state = get()) => {
    const catalogue = { ...state.graph.catalogue, presets };
    return reading(state, { ...state, graph: { ...state.graph, catalogue } });
  };
  const shown = get().level.nodes.get(get().selection.at(-1) ?? "");
  const params = next().level?.nodes.get(shown?.name ?? "")?.op?.params ?? [];
  // A field that is about to go must hand over what was typed in it.
  if (shown?.op?.params.some(({ name }) => !params.some((each) => each.name === name)))
    commitTyping();
  set(next());
}

/** Presets that the graph has stopped using stay known, so that an undo shows them at once. */
export function takePresets({ nodes }: Verdict): void {
  const { graph } = get();
  const found = new Map<string, { op: Operator; text: string }>();
  const keys = new Map<string | undefined, string>();
  for (const [name, { preset, file = "", instance }] of Object.entries(nodes)) {
    if (!preset) continue;
    const key = presetKey(keys.get(instance), preset.name);
    keys.set(name, key);
    if (!found.has(key)) found.set(key, { op: preset, text: texts.get(file) ?? "" });
  }
  const presets = new Map(graph.catalogue.presets);
  let hasChanged = false;
  for (const { name, opName, op } of graph.nodes.values()) {
    const isLost = op?.isPreset && Object.hasOwn(nodes, name) && !found.has(opName);
    if (isLost && get().text === get().judgedText)
      hasChanged = presets.delete(opName) || hasChanged;
  }
  // The innermost first, since the types of a preset's outputs may be those of one inside it.
  for (const [key, { op, text }] of [...found].reverse()) {
    const account = JSON.stringify(op);
    if (!hasChanged && presets.get(key)?.text === text && accounts.get(key) === account) continue;
    accounts.set(key, account);
    presets.set(key, readPreset(key, text, { ...graph.catalogue, presets }, op));
    hasChanged = true;
  }
  if (hasChanged) setPresets(presets);
}

/** Lists those that ship with Mane and those beside the graph, for the Add menu. */
export async function listPresets(): Promise<void> {
  const { presets } = await ask({ type: "presets" });
  const { catalogue } = get().graph;
  set({ offered: presets.map(({ name, text }) => readPreset(name, text, catalogue)) });
}

/** Gives a preset its ports until the server has described it. */
export function learnPreset(key: string, text: string): void {
  const { catalogue } = get().graph;
  if (catalogue.presets?.get(key)?.text === text) return;
  accounts.delete(key);
  setPresets(new Map(catalogue.presets).set(key, readPreset(key, text, catalogue)));
}

/** Shows the inside of an instance, or with undefined the graph itself. */
export function enter(inside: string | undefined): void {
  const state = get();
  const level = inside === undefined ? state.graph : state.levels.get(inside);
  if (!level) return;
  const left = [...level.nodes.keys()].find((name) =>
    `${state.inside ?? ""}/`.startsWith(`${name}/`),
  );
  const [result] = inside === undefined ? [] : resultsOf(inside, level);
  const chosen = left ?? result?.[1].node;
  const selection = chosen !== undefined && level.nodes.has(chosen) ? [chosen] : [];
  set({ inside, level, wires: [], ...selecting(selection, state) });
}

/** The instances around one, and itself, the outermost first. */
export function pathTo(levels: ReadonlyMap<string, unknown>, inside: string | undefined): string[] {
  return [...levels.keys()].filter((name) => `${inside ?? ""}/`.startsWith(`${name}/`));
}

export function leave(): void {
  const { levels, inside } = get();
  enter(pathTo(levels, inside).at(-2));
}

/** Writes a new preset, and only then edits the graph, so that a failure leaves it as it was. */
export async function extract(
  file: string,
  plan: () => Extraction | undefined,
  selection: string[],
): Promise<void> {
  const text = plan()?.preset;
  if (text !== undefined) await ask({ type: "create_preset", name: file, text });
  const { preset, edit } = plan() ?? {};
  if (!edit || preset === undefined || preset !== text) {
    throw new Error("the graph has changed meanwhile; try again under another name");
  }
  learnPreset(file, preset);
  apply(edit, { selection }, preset);
}
