// The server's samples of a force, as arrows.
import { Vector3 } from "three";
import type { Field, Value } from "../session/protocol";

export const STRENGTH = "strength";
const POINTS_OF_ARROW = 6;

/** A shaft and two barbs, each a pair of points. */
function arrowAt(middle: Vector3, shaft: Vector3): number[] {
  const isUpright = Math.abs(shaft.y) > 0.9 * shaft.length();
  const other = isUpright ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0);
  const side = other.projectOnPlane(shaft).setLength(0.12 * shaft.length());
  const at = (ahead: number, aside: number) =>
    middle.clone().addScaledVector(shaft, ahead).addScaledVector(side, aside).toArray();
  return [at(-0.5, 0), at(0.5, 0), at(0.5, 0), at(0.25, 1), at(0.5, 0), at(0.25, -1)].flat();
}

/** Lines with a `strength`, the strongest nearly as long as the grid's spacing. Undefined if all are 0. */
export function arrowsOf(field: Field, part: "air_velocity" | "acceleration"): Value | undefined {
  const vectorsOf = (numbers: (number | null)[]) =>
    Array.from({ length: numbers.length / 3 }, (_, at) =>
      new Vector3().fromArray(numbers.slice(3 * at, 3 * at + 3).map(Number)),
    );
  const [places, vectors] = [vectorsOf(field.P), vectorsOf(field[part])];
  const strengths = vectors.map((vector) => vector.length());
  const range: [number, number] = [Math.min(...strengths), Math.max(...strengths)];
  if (range[1] === 0) return undefined;
  const scale = (0.8 * field.spacing) / range[1];
  const points = places.flatMap((place, at) =>
    arrowAt(place, new Vector3().addScaledVector(vectors[at] ?? new Vector3(), scale)),
  );
  const count = points.length / 3;
  const offsets = Int32Array.from({ length: count / 2 + 1 }, (_, line) => 2 * line);
  const strength = { domain: "point", name: STRENGTH, components: 1 };
  const perPoint = strengths.flatMap((each) => Array<number>(POINTS_OF_ARROW).fill(each));
  const arrays = [
    { domain: "point", name: "P", components: 3, count, data: Float32Array.from(points) },
    { domain: "", name: "offsets", components: 1, count: offsets.length, data: offsets },
    { ...strength, count, data: Float32Array.from(perPoint) },
  ];
  const available = [{ ...strength, range }];
  return { output: field.output, type: "curves", total: count / 2, available, arrays };
}
