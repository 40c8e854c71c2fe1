// A tree of boxes over a mesh's triangles, for rays. Its shape is kept while the points move.
import { Vector3, type Ray } from "three";
import type { Numbers } from "../session/protocol";
import { faceIndices, type Polygons } from "./topology";

const LEAF_SIZE = 8;

export interface Crossing {
  distance: number;
  /** The triangle, as indices into the mesh's `vertices`. */
  corners: [number, number, number];
}

/** Ten bits, with two zeros after each. */
function spread(bits: number): number {
  let x = (bits | (bits << 16)) & 0x030000ff;
  x = (x | (x << 8)) & 0x0300f00f;
  x = (x | (x << 4)) & 0x030c30c3;
  return (x | (x << 2)) & 0x09249249;
}

/** The triangles along a Morton curve through their first corners, so that runs of them are compact. */
function sortedTriangles(mesh: Polygons): Uint32Array {
  const { points, vertices } = mesh;
  const corners = faceIndices(mesh);
  const [low, high, point] = [
    new Vector3().setScalar(Infinity),
    new Vector3().setScalar(-Infinity),
    new Vector3(),
  ];
  for (let at = 0; at < points.length; at += 3) {
    low.min(point.fromArray(points, at));
    high.max(point);
  }
  const scale = 1023 / (Math.max(...high.sub(low).toArray()) || 1);
  const count = corners.length / 3;
  const keys = new BigUint64Array(count);
  const halves = new Uint32Array(keys.buffer);
  for (let index = 0; index < count; index++) {
    point
      .fromArray(points, 3 * (vertices[corners[3 * index] ?? 0] ?? 0))
      .sub(low)
      .multiplyScalar(scale);
    halves[2 * index] = index;
    halves[2 * index + 1] = spread(point.x) | (spread(point.y) << 1) | (spread(point.z) << 2);
  }
  keys.sort();
  return corners.map((_, at) => corners[3 * (halves[2 * Math.floor(at / 3)] ?? 0) + (at % 3)] ?? 0);
}

const [a, b, c, crossed] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];

/** Node n has the children 2n and 2n + 1, and the last `leafCount` nodes have the triangles. */
export class TriangleTree {
  private readonly corners: Uint32Array;
  private readonly leafCount: number;
  /** Six numbers a node: the low corner, then the high one. */
  private readonly boxes: Float32Array;
  private points: Numbers;

  constructor(readonly mesh: Polygons) {
    this.corners = sortedTriangles(mesh);
    this.leafCount = 2 ** Math.ceil(Math.log2(Math.max(this.corners.length / 3 / LEAF_SIZE, 1)));
    this.boxes = new Float32Array(12 * this.leafCount);
    this.points = mesh.points;
    this.fit();
  }

  moveTo(points: Numbers): void {
    if (points === this.points) return;
    this.points = points;
    this.fit();
  }

  private fit(): void {
    const { boxes, corners, leafCount, points, mesh } = this;
    for (let node = 2 * leafCount - 1; node >= 1; node--) {
      const first = 3 * LEAF_SIZE * (node - leafCount);
      const end = Math.min(first + 3 * LEAF_SIZE, corners.length);
      for (let axis = 0; axis < 3; axis++) {
        let [low, high] = [Infinity, -Infinity];
        if (node < leafCount) {
          low = Math.min(boxes[12 * node + axis] ?? 0, boxes[12 * node + 6 + axis] ?? 0);
          high = Math.max(boxes[12 * node + 3 + axis] ?? 0, boxes[12 * node + 9 + axis] ?? 0);
        } else {
          for (let at = first; at < end; at++) {
            const x = points[3 * (mesh.vertices[corners[at] ?? 0] ?? 0) + axis] ?? 0;
            if (x < low) low = x;
            if (x > high) high = x;
          }
        }
        boxes[6 * node + axis] = low;
        boxes[6 * node + 3 + axis] = high;
      }
    }
  }

  /** A ray that lies in a box's side gives NaN for that axis, which then rules nothing out. */
  private meetsBox(node: number, { origin, direction }: Ray, reach: number): boolean {
    let [enter, leave] = [0, reach];
    for (let axis = 0; axis < 3; axis++) {
      const [start, rate] = [origin.getComponent(axis), 1 / direction.getComponent(axis)];
      const near = ((this.boxes[6 * node + axis + (rate < 0 ? 3 : 0)] ?? 0) - start) * rate;
      const far = ((this.boxes[6 * node + axis + (rate < 0 ? 0 : 3)] ?? 0) - start) * rate;
      if (near > enter) enter = near;
      if (far < leave) leave = far;
    }
    return enter <= leave * (1 + 1e-9);
  }

  placeOf(corner: number, into: Vector3): Vector3 {
    return into.fromArray(this.points, 3 * (this.mesh.vertices[corner] ?? 0));
  }

  /** The nearest, from either side. */
  cross(ray: Ray): Crossing | undefined {
    const { corners, leafCount } = this;
    let nearest: Crossing | undefined;
    const waiting = [1];
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      if (!this.meetsBox(node, ray, nearest?.distance ?? Infinity)) continue;
      if (node < leafCount) {
        waiting.push(2 * node, 2 * node + 1);
        continue;
      }
      const first = 3 * LEAF_SIZE * (node - leafCount);
      for (let at = first; at < Math.min(first + 3 * LEAF_SIZE, corners.length); at += 3) {
        const [i = 0, j = 0, k = 0] = corners.subarray(at, at + 3);
        const hit = ray.intersectTriangle(
          this.placeOf(i, a),
          this.placeOf(j, b),
          this.placeOf(k, c),
          false,
          crossed,
        );
        const distance = hit?.distanceTo(ray.origin) ?? Infinity;
        if (distance < (nearest?.distance ?? Infinity)) nearest = { distance, corners: [i, j, k] };
      }
    }
    return nearest;
  }
}
