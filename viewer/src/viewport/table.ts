import { DataTexture, FloatType, RedFormat, RGBAFormat, RGBFormat, RGFormat } from "three";
import type { Numbers } from "../session/protocol";

export const TABLE_WIDTH = 4096;

const FORMATS = [
  [RedFormat, "R32F"],
  [RGFormat, "RG32F"],
  [RGBFormat, "RGB32F"],
  [RGBAFormat, "RGBA32F"],
] as const;

/** An array on the GPU, as a uniform. Loading it is one copy, and nothing if it has not changed. */
export class Table {
  value = new DataTexture();
  private source: Numbers | undefined | null = null;

  /** Returns whether anything changed. No data reads as zeros. */
  load(data: Numbers | undefined, components = 1): boolean {
    if (data === this.source) return false;
    this.source = data;
    const [format, internalFormat] = FORMATS[components - 1] ?? FORMATS[0];
    const rows = Math.max(1, Math.ceil((data?.length ?? 0) / components / TABLE_WIDTH));
    if (!data || this.value.image.height !== rows || this.value.format !== format || !this.pixels) {
      this.value.dispose();
      const pixels = new Float32Array(TABLE_WIDTH * rows * components);
      this.value = new DataTexture(pixels, TABLE_WIDTH, rows, format, FloatType);
      this.value.internalFormat = internalFormat;
    }
    this.pixels?.set(data ?? []);
    this.value.needsUpdate = true;
    return true;
  }

  private get pixels(): Float32Array | null {
    return this.value.image.data as Float32Array | null;
  }
}

/** For each item of the ranges that `offsets` bounds, the number of its range. */
export function owners(offsets: Numbers): Float32Array {
  const owner = new Float32Array(offsets.at(-1) ?? 0);
  for (let range = 0; range + 1 < offsets.length; range++) {
    owner.fill(range, offsets[range], offsets[range + 1]);
  }
  return owner;
}

/** The stride that samples a few thousand of `count` items, without aliasing on a likely period. */
export function samplingStep(count: number): number {
  return count < 60_000 ? 1 : count < 1_000_000 ? 37 : 211;
}
