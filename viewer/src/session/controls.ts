// What the user can do besides editing: choose what is shown, and move in time.
import { member } from "../graph/json";
import type { Param } from "../graph/operators";
import { canShow } from "./cast";
import { get, set, type Layer, type State } from "./store";

/** The viewport follows the selection, unless it is pinned or a live simulation is running. */
export function selecting(selection: string[], state: State): Partial<State> {
  const last = selection.at(-1);
  const follows = !state.pinned && !state.live && canShow(state.whole, last);
  const picking = state.picking?.node === last ? state.picking : undefined;
  return { selection, picking, viewed: follows ? last : state.viewed };
}

export function select(selection: string[]): void {
  set({ ...selecting(selection, get()), wires: [] });
}

/** Sets what holds the viewport to its node. Once nothing does, it shows the selection again. */
export function hold(change: Partial<State>): void {
  set((state) => ({ ...change, ...selecting(state.selection, { ...state, ...change }) }));
}

export function togglePin(name: string): void {
  const { viewed, pinned } = get();
  hold({ viewed: name, pinned: viewed !== name || !pinned });
}

export function toggleLayer(layer: Layer): void {
  const layers = new Set(get().layers);
  if (!layers.delete(layer)) layers.add(layer);
  set({ layers });
}

export function clamp(number: number, [low, high]: readonly [number, number]): number {
  return Math.min(Math.max(number, low), high);
}

export function playRange({ range, scene }: Pick<State, "range" | "scene">): [number, number] {
  const [first, last] = range ?? scene.frames;
  return [clamp(first, scene.frames), clamp(last, scene.frames)];
}

export function goTo(frame: number): void {
  set({ frame: clamp(frame, get().scene.frames) });
}

export function step(frames: number): void {
  set({ playing: false });
  goTo(get().frame + frames);
}

export function togglePlay(): void {
  const state = get();
  const [first, last] = playRange(state);
  const restarts = !state.playing && (state.frame >= last || state.frame < first);
  set({ playing: !state.playing, frame: restarts ? first : state.frame });
}

/** What only binding reads is a place at the rest frame, so that is where it is picked. */
export function togglePicking(node: string, { name: param, keyable }: Param): void {
  const { picking, graph, scene } = get();
  const isOn = picking?.node === node && picking.param === param;
  const rest = member(graph.scene, "rest_frame");
  set({ picking: isOn ? undefined : { node, param }, playing: false });
  if (!isOn && !keyable) goTo(typeof rest === "number" ? rest : scene.frames[0]);
}

export function toggleLive(): void {
  hold({ live: !get().live, playing: false });
}
