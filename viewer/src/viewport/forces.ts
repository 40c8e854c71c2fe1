// A force as arrows. Only the engine can sample one, so this draws the steady flow of a force that
// has a `direction` and a `speed`, as `wind` does.
import { Box3, Vector3 } from "three";
import { isNumbers, type Json } from "../graph/json";
import type { Value } from "../session/protocol";
import { boundsOf } from "./camera";

const ARROWS_ACROSS = 4;

function arrowsIn(box: Box3, along: Vector3): number[] {
  const size = Math.max(...box.getSize(new Vector3()).toArray());
  const shaft = along.clone().multiplyScalar((0.8 * size) / ARROWS_ACROSS);
  const other = Math.abs(along.y) < 0.9 ? new Vector3(0, 1, 0) : new Vector3(1, 0, 0);
  const side = other.projectOnPlane(along).setLength(0.12 * shaft.length());
  return Array.from({ length: ARROWS_ACROSS ** 3 }, (_, index) => {
    const cell = [1, ARROWS_ACROSS, ARROWS_ACROSS ** 2].map(
      (stride) => (Math.floor(index / stride) % ARROWS_ACROSS) / (ARROWS_ACROSS - 1) - 0.5,
    );
    const middle = box.getCenter(new Vector3()).addScaledVector(new Vector3(...cell), size);
    const at = (ahead: number, aside: number) =>
      middle.clone().addScaledVector(shaft, ahead).addScaledVector(side, aside).toArray();
    return [at(-0.5, 0), at(0.5, 0), at(0.5, 0), at(0.25, 1), at(0.5, 0), at(0.25, -1)].flat();
  }).flat();
}

/** Lines around `around`, or else in a cube of `size`. Undefined when nothing flows. */
export function flowOf(direction: Json | undefined, around: Value[], size: number) {
  const along = isNumbers(direction, 3) ? new Vector3(...direction).normalize() : new Vector3();
  if (along.length() === 0) return undefined;
  const box = around.reduce((all, value) => all.union(boundsOf(value)), new Box3());
  if (box.isEmpty()) box.expandByPoint(new Vector3()).expandByScalar(size / 2);
  const points = Float32Array.from(arrowsIn(box, along));
  const count = points.length / 3;
  const offsets = Int32Array.from({ length: count / 2 + 1 }, (_, line) => 2 * line);
  const arrays = [
    { domain: "point", name: "P", components: 3, count, data: points },
    { domain: "", name: "offsets", components: 1, count: offsets.length, data: offsets },
  ];
  return { output: "", type: "curves", total: count / 2, available: [], arrays } satisfies Value;
}
