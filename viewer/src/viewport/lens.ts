// Between the scene's coordinates and the canvas's pixels, as of one drawn picture.
import { Matrix4, Ray, Vector2, Vector3 } from "three";

export class Lens {
  private readonly toScene: Matrix4;

  /** `toClip` is the camera's projection. `size` is the canvas's, in CSS pixels. */
  constructor(
    private readonly toClip: Matrix4,
    readonly size: Vector2,
  ) {
    this.toScene = toClip.clone().invert();
  }

  /** The same view of things that `matrix` takes into the scene. */
  through(matrix: Matrix4): Lens {
    return new Lens(this.toClip.clone().multiply(matrix), this.size);
  }

  /** The distance along the line of sight, which is negative behind the camera. */
  depthOf({ x, y, z }: Vector3): number {
    const [, , , a = 0, , , , b = 0, , , , c = 0, , , , d = 0] = this.toClip.elements;
    return a * x + b * y + c * z + d;
  }

  pixelOf(point: Vector3): Vector2 {
    const { x, y } = point.clone().applyMatrix4(this.toClip);
    return new Vector2(((1 + x) / 2) * this.size.x, ((1 - y) / 2) * this.size.y);
  }

  private pointAt({ x, y }: Vector2, clipDepth: number): Vector3 {
    const { size, toScene } = this;
    return new Vector3((2 * x) / size.x - 1, 1 - (2 * y) / size.y, clipDepth).applyMatrix4(toScene);
  }

  /** From the camera through a pixel. */
  rayAt(pixel: Vector2): Ray {
    const near = this.pointAt(pixel, -1);
    const along = this.pointAt(pixel, 0).sub(near);
    const back = this.depthOf(near) / (this.depthOf(near.clone().add(along)) - this.depthOf(near));
    return new Ray(near.addScaledVector(along, -back), along.normalize());
  }

  /** The point at another pixel that is as deep as `point`. */
  beside(point: Vector3, pixel: Vector2): Vector3 {
    return this.pointAt(pixel, point.clone().applyMatrix4(this.toClip).z);
  }

  /** The length that a pixel covers at a point. */
  pixelSizeAt(point: Vector3): number {
    return this.beside(point, this.pixelOf(point).add({ x: 1, y: 0 })).distanceTo(point);
  }
}

/** Where a pointer is over an element, in its pixels. */
export function pixelIn(element: Element, event: { clientX: number; clientY: number }): Vector2 {
  const { left, top } = element.getBoundingClientRect();
  return new Vector2(event.clientX - left, event.clientY - top);
}
