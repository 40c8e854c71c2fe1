// Sends a stroke in parts, each with the points that have come since the last picture. Its end is
// an edit of the node's `revision`, so it is undone, journalled and saved as any other.
import { inTurn, setParam } from "../graph/edits";
import type { JsonObject } from "../graph/json";
import { ask } from "../session/connection";
import { apply, holdHistory } from "../session/document";
import { get, notify, reason, set, useStore, type State } from "../session/store";
import { sendEdit } from "../session/sync";
import { fileFor } from "./target";

/** So many fit in a message. */
const MOST_POINTS = 500;
const LEAST_DENSITY = 1 / 32;
const MILLISECONDS = {
  /** The hair is thinned when a picture takes longer than `slow`, and filled in below `quick`. */
  slow: 100,
  quick: 30,
  /** After this, only the brushed node is shown until the pointer rests for `rest`. */
  hopeless: 500,
  rest: 250,
};

/** It carries over to the next stroke, which is likely to cost as much. */
let density = 1;

/** Gives whether the state came to pass in time. */
function until(test: (state: State) => boolean, milliseconds?: number): Promise<boolean> {
  return new Promise((resolve) => {
    const end = (passed: boolean) => {
      unsubscribe();
      clearTimeout(timer);
      resolve(passed);
    };
    const unsubscribe = useStore.subscribe((state) => test(state) && end(true));
    const timer = milliseconds === undefined ? undefined : setTimeout(end, milliseconds, false);
    if (test(get())) end(true);
  });
}

export class Stroke {
  private readonly points: number[][] = [];
  private state: "open" | "ended" | "cancelled" = "open";
  private wake: () => void = () => undefined;
  private isHopeless = false;
  private readonly frame = get().frame;

  constructor(
    private readonly node: string,
    private readonly settings: JsonObject,
  ) {
    set({ playing: false });
    holdHistory(() => this.run());
  }

  add(point: number[]): void {
    this.points.push(point);
    this.wake();
  }

  end(how: "ended" | "cancelled"): void {
    this.state = how;
    this.wake();
  }

  /** After a dropped connection it is sent again from its start. */
  private async run(): Promise<void> {
    const line = { wasDropped: get().connection !== "open" };
    const unsubscribe = useStore.subscribe(({ connection }) => {
      line.wasDropped ||= connection !== "open";
    });
    try {
      await this.send();
    } catch (error) {
      await until(({ connection }) => connection !== "dropped");
      if (line.wasDropped && get().connection === "open") await this.run();
      else notify("warning", `The stroke was not made: ${reason(error)}`);
    } finally {
      unsubscribe();
      set({ stroking: undefined });
    }
  }

  private async send(): Promise<void> {
    const { node, frame } = this;
    const target = get().graph.nodes.get(node);
    if (!target) throw new Error(`${node} has gone`);
    const path = fileFor(get(), target);
    set({ stroking: { part: 0, density, alone: false } });
    sendEdit();
    for (let [sent, continued] = [0, false]; ; continued = true) {
      await this.awaitPoints(sent);
      if (this.state === "cancelled") break;
      const points = this.points.slice(sent, sent + MOST_POINTS);
      sent += points.length;
      const unfinished = this.state === "open" || sent < this.points.length;
      const stroke = { ...this.settings, points, continued, unfinished };
      const { revision } = await ask({ type: "stroke", node, frame, path, stroke });
      if (revision !== undefined) {
        this.commit(path, revision);
        return;
      }
      await this.show();
    }
    await ask({ type: "drop_stroke" });
  }

  private commit(path: string, revision: string): void {
    const { node } = this;
    if (!get().graph.nodes.has(node)) throw new Error(`${node} has gone`);
    apply(inTurn([setParam(node, "path", path), setParam(node, "revision", revision)]));
  }

  private async awaitPoints(sent: number): Promise<void> {
    const showAlone = (alone: boolean) =>
      set(({ stroking }) => ({ stroking: stroking && { ...stroking, alone } }));
    const timer = setTimeout(showAlone, MILLISECONDS.rest, false);
    if (this.state === "open" && sent === this.points.length) {
      await new Promise<void>((resolve) => (this.wake = resolve));
    }
    clearTimeout(timer);
    showAlone(this.isHopeless);
  }

  private async show(): Promise<void> {
    const [began, { shown, stroking, live }] = [performance.now(), get()];
    set({ stroking: { part: (stroking?.part ?? 0) + 1, density, alone: this.isHopeless } });
    const cameInTime = await until((state) => state.shown !== shown, MILLISECONDS.hopeless);
    const took = performance.now() - began;
    if (this.isHopeless || live) return;
    this.isHopeless = !cameInTime;
    if (took > MILLISECONDS.slow) density = Math.max(density / 2, LEAST_DENSITY);
    if (took < MILLISECONDS.quick) density = Math.min(density * 2, 1);
  }
}
