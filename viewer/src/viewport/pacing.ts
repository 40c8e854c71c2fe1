// Decides what to draw next. While things move, each picture is one pass, with as much of the hair
// as keeps it quick. Once they are still it is drawn whole, and then refined. No pass starts before
// the GPU has finished the last, so a slow one costs frames and never builds up a queue.
import { MOST_THINNING } from "./topology";

const PASSES = 16;
const MILLISECONDS = {
  /** The idle time before progressive refinement starts. */
  settle: 200,
  /** A moving picture is thinned above `slow`, and filled in again below `quick`. */
  slow: 70,
  quick: 25,
  /** A pass that takes longer is not worth repeating. */
  refinable: 150,
};

export class Pacing {
  /** The number of whole passes in the picture, or -1 when it is out of date. */
  private passes = -1;
  private thinning = 1;
  private fence: WebGLSync | null = null;
  private last = { start: 0, end: 0, wasFirst: false };

  constructor(private readonly gl: WebGL2RenderingContext) {}

  invalidate(): void {
    this.passes = -1;
  }

  isDrawing(): boolean {
    const { gl, fence, last } = this;
    if (!fence) return false;
    if (gl.isSync(fence) && gl.clientWaitSync(fence, 0, 0) === gl.TIMEOUT_EXPIRED) return true;
    gl.deleteSync(fence);
    this.fence = null;
    last.end = performance.now();
    const took = last.end - last.start;
    if (last.wasFirst && took > MILLISECONDS.slow)
      this.thinning = Math.min(2 * this.thinning, MOST_THINNING);
    if (last.wasFirst && took < MILLISECONDS.quick) this.thinning = Math.max(this.thinning / 2, 1);
    return false;
  }

  get isFinished(): boolean {
    const refinable = this.last.end - this.last.start < MILLISECONDS.refinable;
    return this.passes >= (refinable ? PASSES : 1);
  }

  /** Calls `draw` if a pass is due. It returns whether it left any hair out. */
  step(draw: (pass: number, thinning: number) => boolean): void {
    const wasFirst = this.passes < 0;
    if (!wasFirst && this.last.wasFirst && performance.now() - this.last.end < MILLISECONDS.settle)
      return;
    const pass = Math.max(this.passes, 0);
    const thinned = draw(pass, wasFirst ? this.thinning : 1);
    this.passes = thinned ? 0 : pass + 1;
    this.last = { start: performance.now(), end: 0, wasFirst };
    this.fence = this.gl.fenceSync(this.gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    this.gl.flush();
  }
}
