// Finds where a ray meets the meshes on show. A mesh's tree is built for the first ray that needs
// it, and only refitted when the mesh is animated.
import { Matrix3, Matrix4, Triangle, Vector3, type Ray } from "three";
import { findArray, type Numbers, type Value } from "../session/protocol";
import type { Item } from "./plan";
import { TriangleTree } from "./triangles";

export type Surface = Pick<Item, "value" | "matrix">;

export interface Hit {
  /** Its `output` names the mesh, such as "body" or the skin "hair/mesh". */
  value: Value;
  /** In the ray's space, as the normal is. That is the triangle's, on the side of the ray's start. */
  position: Vector3;
  normal: Vector3;
  distance: number;
  /** Whether the ray came from the side that the face looks to. */
  isFront: boolean;
  face: number;
  /** Three of the face's points, and the weights that make the position of them. */
  points: number[];
  weights: Vector3;
}

/** By the `vertices` array, which stays the same object for as long as the topology does. */
const trees = new WeakMap<Numbers, TriangleTree>();

function treeOf(value: Value): TriangleTree | undefined {
  const [offsets, vertices, points] = ["offsets", "vertices", "P"].map(
    (name) => findArray(value, name)?.data,
  );
  if (!offsets || !vertices || !points) return undefined;
  const known = trees.get(vertices);
  const tree =
    known?.mesh.offsets === offsets ? known : new TriangleTree({ offsets, vertices, points });
  trees.set(vertices, tree);
  tree.moveTo(points);
  return tree;
}

function faceOf(offsets: Numbers, corner: number): number {
  let [low, high] = [0, offsets.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((offsets[middle] ?? 0) <= corner) low = middle;
    else high = middle;
  }
  return low;
}

function hitOn({ value, matrix = new Matrix4() }: Surface, ray: Ray): Hit | undefined {
  const tree = treeOf(value);
  const local = ray.clone().applyMatrix4(matrix.clone().invert());
  const crossing = tree?.cross(local);
  if (!tree || !crossing) return undefined;
  const { corners } = crossing;
  const triangle = new Triangle(...corners.map((corner) => tree.placeOf(corner, new Vector3())));
  const position = local.at(crossing.distance, new Vector3());
  const weights = triangle.getBarycoord(position, new Vector3()) ?? new Vector3(1, 0, 0);
  const normal = triangle
    .getNormal(new Vector3())
    .applyNormalMatrix(new Matrix3().getNormalMatrix(matrix));
  const isFront = normal.dot(ray.direction) < 0;
  position.applyMatrix4(matrix);
  return {
    ...{ value, position, weights, isFront },
    normal: isFront ? normal : normal.negate(),
    distance: position.distanceTo(ray.origin),
    face: faceOf(tree.mesh.offsets, corners[0]),
    points: corners.map((corner) => tree.mesh.vertices[corner] ?? 0),
  };
}

export function surfacesOf(items: Item[]): Surface[] {
  return items.filter(({ style }) => style === "surface" || style === "map");
}

/** The nearest hit. Hair is not in the way. */
export function pick(surfaces: Surface[], ray: Ray): Hit | undefined {
  const hits = surfaces.flatMap((surface) => hitOn(surface, ray) ?? []);
  return hits.sort((a, b) => a.distance - b.distance)[0];
}
