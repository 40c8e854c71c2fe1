// Rays against meshes, compared with three.js trying every triangle.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BufferAttribute, DoubleSide, Euler, Matrix4, Mesh, MeshBasicMaterial } from "three";
import { PerspectiveCamera, Ray, Raycaster, TorusKnotGeometry, Vector2, Vector3 } from "three";
import type { Numbers, Value } from "../src/session/protocol";
import { Lens } from "../src/viewport/lens";
import { pick } from "../src/viewport/picking";

function meshOf(offsets: Numbers, vertices: Numbers, P: Numbers): Value {
  const arrays = Object.entries({ offsets, vertices, P }).map(([name, data]) => ({
    ...{ name, data, domain: "", components: 1, count: data.length },
  }));
  return { output: "knot", type: "mesh", total: offsets.length - 1, available: [], arrays };
}

test("a ray finds the nearest face of a moved, mirrored and then animated mesh", () => {
  const geometry = new TorusKnotGeometry(10, 3, 90, 11);
  const vertices = Int32Array.from(geometry.index?.array ?? []);
  const offsets = Int32Array.from({ length: vertices.length / 3 + 1 }, (_, face) => 3 * face);
  const matrix = new Matrix4()
    .makeRotationFromEuler(new Euler(1, 2, 3))
    .scale(new Vector3(-1, 2, 1))
    .setPosition(3, 1, 0);
  const peer = new Mesh(geometry, new MeshBasicMaterial({ side: DoubleSide }));
  peer.matrixWorld = matrix;
  const camera = new PerspectiveCamera(28, 2, 5, 500);
  camera.position.set(20, 30, 100);
  camera.lookAt(0, 0, 0);
  camera.updateMatrixWorld();
  const lens = new Lens(
    camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse),
    new Vector2(200, 100),
  );
  const rest = geometry.getAttribute("position").array;
  let hits = 0;
  for (const bend of [0, 6]) {
    const points = Float32Array.from(
      rest,
      (x, at) => x + bend * Math.sin((rest[at - (at % 3)] ?? 0) / 5),
    );
    geometry.setAttribute("position", new BufferAttribute(points, 3)).computeBoundingSphere();
    const value = meshOf(offsets, vertices, points);
    for (let at = 0; at < 400; at++) {
      const pixel = new Vector2(50 + 100 * ((at * 0.7549) % 1), 100 * ((at * 0.5698) % 1));
      const caster = new Raycaster();
      caster.setFromCamera(new Vector2(pixel.x / 100 - 1, 1 - pixel.y / 50), camera);
      const [hit, [expected]] = [
        pick([{ value, matrix }], lens.rayAt(pixel)),
        caster.intersectObject(peer),
      ];
      assert.equal(hit?.face, expected?.faceIndex);
      if (!hit || !expected) continue;
      const blended = hit.points.reduce(
        (sum, point, index) =>
          sum.addScaledVector(
            new Vector3().fromArray(points, 3 * point),
            hit.weights.getComponent(index),
          ),
        new Vector3(),
      );
      assert(blended.applyMatrix4(matrix).distanceTo(expected.point) < 1e-6);
      assert(Math.abs(hit.distance - expected.distance) < 1e-6);
      assert(lens.pixelOf(hit.position).distanceTo(pixel) < 1e-6);
      assert(hit.normal.dot(caster.ray.direction) < 0 && (hit.isFront || bend > 0));
      hits++;
    }
  }
  assert(hits > 200);
});

test("a flat, concave face is hit along an axis, also on its edge, and not in its notch", () => {
  const points = Float32Array.of(0, 0, 0, 4, 0, 0, 4, 4, 0, 2, 1, 0, 0, 4, 0);
  const value = meshOf(Int32Array.of(0, 5), Int32Array.of(0, 1, 2, 3, 4), points);
  const from = (x: number, y: number, z: number) =>
    pick([{ value }], new Ray(new Vector3(x, y, z), new Vector3(0, 0, -Math.sign(z))));
  assert.deepEqual([from(1, 1, 5)?.isFront, from(1, 1, -5)?.isFront], [true, false]);
  assert.equal(from(0, 2, 5)?.distance, 5);
  assert.equal(from(2, 3, 5), undefined);
  const empty = meshOf(Int32Array.of(0), Int32Array.of(), Float32Array.of());
  assert.equal(pick([{ value: empty }], new Ray()), undefined);
});
