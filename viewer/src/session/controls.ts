// What the user can do besides editing: choose what is shown, move in time, and run the graph.
import { subjectsOf } from "./cast";
import { ask, send } from "./connection";
import { get, notify, reason, set, type Layer, type State } from "./store";

/** The viewport follows the selection, unless it is pinned or a live simulation is running. */
export function selecting(selection: string[], state: State): Partial<State> {
  const last = selection.at(-1);
  const follows = !state.pinned && !state.live && subjectsOf(state.graph, last).length > 0;
  return { selection, viewed: follows ? last : state.viewed };
}

export function select(selection: string[]): void {
  set(selecting(selection, get()));
}

export function togglePin(name: string): void {
  const { viewed, pinned } = get();
  set({ viewed: name, pinned: viewed !== name || !pinned });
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

export function toggleLive(): void {
  set(({ live }) => ({ live: !live, playing: false }));
}

export async function runSinks(): Promise<void> {
  set({ run: { done: 0, total: 1 }, playing: false, live: false });
  try {
    await ask({ type: "run" });
    notify("info", "The run is complete");
  } catch (error) {
    notify("error", `The run stopped: ${reason(error)}`);
  }
  set({ run: undefined });
}

export function cancelRun(): void {
  send({ type: "cancel" });
}
