// What a drag makes of a handle's value. Each function begins a drag at a pixel.
import { Euler, MathUtils, Plane, Sphere, Vector3, type Vector2 } from "three";
import { tidy } from "../graph/params";
import type { Lens } from "../viewport/lens";
import type { Handle } from "./kinds";

/** Undefined leaves the value as it was at the last pixel. */
export type Motion = (pixel: Vector2, isShifted: boolean) => number[] | undefined;

/** The length of a handle's arms, in pixels. */
export const REACH = 64;
const SNAP_DEGREES = 15;

export const AXES = [0, 1, 2].map((axis) => new Vector3().setComponent(axis, 1));

/** To the decimal place of `precision`, so that a file gets no more digits than a drag can mean. */
export function rounded(number: number, precision: number): number {
  const step = 10 ** Math.floor(Math.log10(precision));
  return tidy(Math.round(number / step) * step);
}

/** Where a point is drawn becomes its value. */
export function valueFor(lens: Lens, { value, at }: Pick<Handle, "value" | "at">, place: Vector3) {
  const precision = lens.pixelSizeAt(place);
  return place
    .clone()
    .sub(at)
    .add(value)
    .toArray()
    .map((number) => rounded(number, precision));
}

/** In the plane of the picture, or with Shift over the surface that `under` finds. */
export function moving(
  lens: Lens,
  handle: Handle,
  start: Vector2,
  under: (pixel: Vector2) => Vector3 | undefined,
): Motion {
  const grip = lens.pixelOf(handle.at).sub(start);
  return (pixel, isShifted) => {
    const place = isShifted ? under(pixel) : lens.beside(handle.at, pixel.clone().add(grip));
    return place && valueFor(lens, handle, place);
  };
}

/** How far along a line it passes the pixel's ray. Undefined beyond its vanishing point. */
function along(lens: Lens, at: Vector3, axis: Vector3, pixel: Vector2): number | undefined {
  const sight = lens.rayAt(lens.pixelOf(at)).direction;
  const facing = new Plane().setFromNormalAndCoplanarPoint(
    sight.projectOnPlane(axis).normalize(),
    at,
  );
  return lens.rayAt(pixel).intersectPlane(facing, new Vector3())?.sub(at).dot(axis);
}

export function sliding(lens: Lens, { at, value }: Handle, start: Vector2, axis: number): Motion {
  const line = AXES[axis] ?? new Vector3();
  const from = along(lens, at, line, start) ?? 0;
  return (pixel) => {
    const to = along(lens, at, line, pixel);
    if (to === undefined) return undefined;
    const next = rounded(value.getComponent(axis) + to - from, lens.pixelSizeAt(at));
    return value.toArray().with(axis, next);
  };
}

/** The tip runs over the half of its sphere that it is on, or with Shift snaps to an axis. */
export function aiming(lens: Lens, { at, value }: Handle, start: Vector2, reach: number): Motion {
  const ball = new Sphere(at, reach * lens.pixelSizeAt(at));
  const tip = value.clone().setLength(ball.radius).add(at);
  const grip = lens.pixelOf(tip).sub(start);
  const isBehind = lens.rayAt(lens.pixelOf(tip)).direction.dot(value.clone().normalize()) > 0.2;
  const length = value.length() || 1;
  return (pixel, isShifted) => {
    const ray = lens.rayAt(pixel.clone().add(grip));
    const nearest = ray.closestPointToPoint(at, new Vector3()).sub(at);
    const depth = Math.sqrt(Math.max(ball.radius ** 2 - nearest.lengthSq(), 0));
    const aim = nearest
      .addScaledVector(ray.direction, isBehind ? depth : -depth)
      .normalize()
      .toArray();
    const main = Math.max(...aim.map(Math.abs));
    const snapped = aim.map((x) => (Math.abs(x) === main ? Math.sign(x) : 0));
    return (isShifted ? snapped : aim).map((x) => rounded(x * length, length / 500));
  };
}

/** The axis that each Euler angle turns about, as the rings of a gimbal have it. */
export function gimbalAxes(degrees: Vector3): Vector3[] {
  const { y, z } = degrees.clone().multiplyScalar(MathUtils.DEG2RAD);
  return AXES.map((axis, index) =>
    axis.clone().applyEuler(new Euler(0, index < 1 ? y : 0, index < 2 ? z : 0, "ZYX")),
  );
}

export function turnedAxes(degrees = new Vector3()): Vector3[] {
  const turn = new Euler().setFromVector3(degrees.clone().multiplyScalar(MathUtils.DEG2RAD), "ZYX");
  return AXES.map((axis) => axis.clone().applyEuler(turn));
}

/** It counts whole turns, and with Shift snaps. */
export function turning(lens: Lens, { at, value }: Handle, start: Vector2, axis: number): Motion {
  const pole = gimbalAxes(value)[axis] ?? new Vector3();
  const sight = lens.rayAt(lens.pixelOf(at)).direction;
  const plane = new Plane().setFromNormalAndCoplanarPoint(pole, at);
  const radius = REACH * lens.pixelSizeAt(at);
  const spokeAt = (pixel: Vector2) => {
    if (Math.abs(sight.dot(pole)) > 0.25)
      return lens.rayAt(pixel).intersectPlane(plane, new Vector3())?.sub(at);
    // A ring that is seen from its edge is rolled by its near side.
    const across = new Vector3().crossVectors(sight, pole).normalize();
    const angle = lens.beside(at, pixel).sub(at).dot(across) / radius;
    return across
      .multiplyScalar(Math.sin(angle))
      .addScaledVector(sight.clone().projectOnPlane(pole).normalize(), -Math.cos(angle));
  };
  let [spoke, degrees] = [spokeAt(start), value.getComponent(axis)];
  return (pixel, isShifted) => {
    const next = spokeAt(pixel);
    if (!next) return undefined;
    const sine = spoke ? new Vector3().crossVectors(spoke, next).dot(pole) : 0;
    degrees += MathUtils.radToDeg(Math.atan2(sine, spoke?.dot(next) ?? 1));
    spoke = next;
    const snapped = Math.round(degrees / SNAP_DEGREES) * SNAP_DEGREES + 0;
    return value.toArray().with(axis, isShifted ? snapped : rounded(degrees, 0.1));
  };
}

/** Along one of its axes, or without one along all, by dragging to the right. */
export function scaling(
  lens: Lens,
  { at, value, turn }: Handle,
  start: Vector2,
  axis?: number,
): Motion {
  const line = axis === undefined ? undefined : turnedAxes(turn)[axis];
  const from = line && along(lens, at, line, start);
  return (pixel) => {
    const factor =
      line && from
        ? (along(lens, at, line, pixel) ?? 0) / from
        : 2 ** ((pixel.x - start.x) / REACH);
    const scale = (x: number, index: number) =>
      index === (axis ?? index) ? tidy(x * factor, 3) : x;
    return Math.abs(factor) > 1e-3 ? value.toArray().map(scale) : undefined;
  };
}
