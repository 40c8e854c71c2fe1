// Index buffers, which are built only when topology changes, and a mesh's normals.
import { ShapeUtils, Vector2, Vector3 } from "three";
import type { Numbers } from "../session/protocol";

/** Every sixteenth strand makes a set. In this order, the first 1, 2, 4 or 8 sets are fair samples. */
const SETS = [0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15];
export const MOST_THINNING = SETS.length;

export interface Ribbons {
  indices: Uint32Array;
  /** How many of the indices draw one strand in `thinning`. */
  countFor: (thinning: number) => number;
}

/** Two triangles to a segment. The vertices of point p are 2p and 2p + 1. */
export function ribbonsOf(offsets: Numbers): Ribbons {
  const indices = new Uint32Array(6 * (offsets.at(-1) ?? 0));
  const ends: number[] = [];
  let count = 0;
  for (const set of SETS) {
    for (let strand = set; strand + 1 < offsets.length; strand += SETS.length) {
      const last = 2 * ((offsets[strand + 1] ?? 0) - 1);
      for (let vertex = 2 * (offsets[strand] ?? 0); vertex < last; vertex += 2, count += 6) {
        indices[count] = vertex;
        indices[count + 1] = indices[count + 4] = vertex + 1;
        indices[count + 2] = indices[count + 3] = vertex + 2;
        indices[count + 5] = vertex + 3;
      }
    }
    ends.push(count);
  }
  const countFor = (thinning: number) => ends[Math.ceil(SETS.length / thinning) - 1] ?? count;
  return { indices: indices.subarray(0, count), countFor };
}

export interface Polygons {
  offsets: Numbers;
  vertices: Numbers;
  points: Numbers;
}

const [a, b, c] = [new Vector3(), new Vector3(), new Vector3()];

function corner({ vertices, points }: Polygons, index: number, into: Vector3): Vector3 {
  return into.fromArray(points, 3 * (vertices[index] ?? 0));
}

/** The normal of a triangle of corners, as long as twice its area. Valid until the next call. */
function triangleNormal(mesh: Polygons, first: number, second: number, third: number): Vector3 {
  corner(mesh, first, a);
  return corner(mesh, second, b)
    .sub(a)
    .cross(corner(mesh, third, c).sub(a));
}

/** Sums the face's fan into `normal`. Returns whether the fan covers the face without folding. */
function faceNormal(mesh: Polygons, first: number, end: number, normal: Vector3): boolean {
  let unfolded = true;
  normal.set(0, 0, 0);
  for (let at = first + 1; at + 1 < end; at++) {
    const part = triangleNormal(mesh, first, at, at + 1);
    unfolded &&= part.dot(normal) >= 0;
    normal.add(part);
  }
  return unfolded;
}

/** Triangles of corners. */
export function faceIndices(mesh: Polygons): Uint32Array {
  const indices = new Uint32Array(3 * mesh.vertices.length);
  const normal = new Vector3();
  let count = 0;
  for (let face = 0; face + 1 < mesh.offsets.length; face++) {
    const [first, end] = [mesh.offsets[face] ?? 0, mesh.offsets[face + 1] ?? 0];
    if (!faceNormal(mesh, first, end, normal)) {
      for (const index of clipEars(mesh, first, end, normal)) indices[count++] = first + index;
      continue;
    }
    for (let at = first + 1; at + 1 < end; at++) {
      indices[count++] = first;
      indices[count++] = at;
      indices[count++] = at + 1;
    }
  }
  return indices.subarray(0, count);
}

function clipEars(mesh: Polygons, first: number, end: number, normal: Vector3): number[] {
  const sizes = normal.toArray().map(Math.abs);
  const axis = sizes.indexOf(Math.max(...sizes));
  const outline = Array.from({ length: end - first }, (_, index) => {
    const point = corner(mesh, first + index, a);
    return new Vector2(point.getComponent((axis + 1) % 3), point.getComponent((axis + 2) % 3));
  });
  return ShapeUtils.triangulateShape(outline, []).flat();
}

/** The unit normal of each face, and the sum of those around each point. */
export function normalsOf(mesh: Polygons): { faces: Float32Array; points: Float32Array } {
  const faces = new Float32Array(3 * mesh.offsets.length);
  const points = new Float32Array(mesh.points.length);
  const normal = new Vector3();
  for (let face = 0; face + 1 < mesh.offsets.length; face++) {
    const [first, end] = [mesh.offsets[face] ?? 0, mesh.offsets[face + 1] ?? 0];
    faceNormal(mesh, first, end, normal);
    normal.normalize().toArray(faces, 3 * face);
    for (let index = first; index < end; index++) {
      const at = 3 * (mesh.vertices[index] ?? 0);
      a.fromArray(points, at).add(normal).toArray(points, at);
    }
  }
  return { faces, points };
}
