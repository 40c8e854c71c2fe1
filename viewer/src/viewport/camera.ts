// The orbit camera. Its world is Y-up; a Z-up scene is turned to suit.
import {
  Box3,
  Frustum,
  MathUtils,
  Matrix4,
  MOUSE,
  PerspectiveCamera,
  Sphere,
  Vector3,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { findArray, type Value } from "../session/protocol";
import { samplingStep } from "./table";

/** From a sample of the points: exact enough for a camera, and quick for any groom. */
export function boundsOf(value: Value): Box3 {
  const [box, point] = [new Box3(), new Vector3()];
  const { data = [], count = 0 } = findArray(value, "P", "point") ?? {};
  for (let index = 0, step = samplingStep(count); index < count; index += step) {
    box.expandByPoint(point.fromArray(data, 3 * index));
  }
  return box;
}

export function sphereAround(box: Box3): Sphere {
  const sphere = box.isEmpty() ? new Sphere() : box.getBoundingSphere(new Sphere());
  return sphere.set(sphere.center, sphere.radius > 0 ? sphere.radius : 10);
}

/** Whether something else has taken a box's place, as after a change of file or units. */
export function hasJumped(before: Box3, after: Box3): boolean {
  const ratio = sphereAround(after).radius / sphereAround(before).radius;
  return ratio > 2 || ratio < 0.5 || !before.intersectsBox(after);
}

export class Orbit {
  readonly camera = new PerspectiveCamera(28);
  private readonly controls: OrbitControls;

  constructor(canvas: HTMLCanvasElement, onMove: () => void) {
    this.camera.position.set(32, 16, 56);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.mouseButtons = { LEFT: MOUSE.ROTATE, MIDDLE: MOUSE.PAN, RIGHT: MOUSE.PAN };
    this.controls.zoomToCursor = true;
    this.controls.addEventListener("change", onMove);
  }

  get distance(): number {
    return this.controls.getDistance();
  }

  frame(box: Box3): void {
    const { camera, controls } = this;
    const { center } = sphereAround(box);
    const back = camera.position.clone().sub(controls.target).normalize();
    controls.target.copy(center);
    camera.position.copy(center).addScaledVector(back, this.fittingDistance(box));
    controls.update();
  }

  /** From the box's centre, at which its every corner is in sight with a margin. */
  private fittingDistance(box: Box3): number {
    const { fov, aspect, quaternion } = this.camera;
    const slope = Math.tan(MathUtils.degToRad(fov / 2)) / 1.05;
    const half = box.getSize(new Vector3()).multiplyScalar(0.5);
    const toCamera = quaternion.clone().invert();
    const distances = Array.from({ length: 8 }, (_, corner) => {
      const signs = new Vector3(...[1, 2, 4].map((bit) => (corner & bit ? 1 : -1)));
      const { x, y, z } = signs.multiply(half).applyQuaternion(toCamera);
      return z + Math.max(Math.abs(x) / aspect, Math.abs(y)) / slope;
    });
    return Math.max(...distances, 1.5 * sphereAround(box).radius);
  }

  /** Whether the box is out of sight, a speck, or all around the camera. */
  hasLost(box: Box3): boolean {
    const { camera } = this;
    this.clip(box);
    const view = new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
    const ratio = this.distance / this.fittingDistance(box);
    return (
      !new Frustum().setFromProjectionMatrix(view).intersectsBox(box) || ratio > 8 || ratio < 0.1
    );
  }

  /** Fits the clipping planes to the box. */
  clip(box: Box3): void {
    const { camera } = this;
    const { center, radius } = sphereAround(box);
    const away = camera.position.distanceTo(center);
    camera.far = away + 2 * radius;
    camera.near = Math.max(
      away - 2 * radius,
      Math.min(this.distance, away) / 100,
      camera.far / 1e5,
    );
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }

  dispose(): void {
    this.controls.dispose();
  }
}
