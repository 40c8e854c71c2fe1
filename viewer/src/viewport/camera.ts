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

  private fittingDistance(box: Box3): number {
    const halfAngle = MathUtils.degToRad(this.camera.fov / 2);
    return (
      (0.85 * sphereAround(box).radius) / (Math.tan(halfAngle) * Math.min(this.camera.aspect, 1))
    );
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
