// Turns the pointer's pixels into a stroke's points, or into a hand in a live simulation.
import { Vector3, type Vector2 } from "three";
import type { JsonObject } from "../graph/json";
import { findArray, type Value } from "../session/protocol";
import { set } from "../session/store";
import { boundsOf } from "../viewport/camera";
import type { Lens } from "../viewport/lens";
import { pick, type Hit } from "../viewport/picking";
import { Stroke } from "./stroke";
import type { Tool } from "./tools";

/** What is under the pointer, in the space of the node that is worked on. */
export interface Workpiece {
  lens: Lens;
  skin: Value | undefined;
  hair: Value | undefined;
}

export interface Gesture {
  move: (pixel: Vector2, pressure: number) => void;
  end: (how: "ended" | "cancelled") => void;
}

/** Points that are nearer than this share of the radius add only work. */
const LEAST_STEP = 0.08;
const MOST_POINTS_TRIED = 200_000;

export function hitAt({ lens, skin }: Workpiece, pixel: Vector2): Hit | undefined {
  return pick(skin ? [{ value: skin }] : [], lens.rayAt(pixel));
}

/** The point of the hair that is nearest to the pointer, of those that the skin does not hide. */
function hairAt(work: Workpiece, pixel: Vector2, radius: number): Vector3 | undefined {
  const { data = [], count = 0 } = (work.hair && findArray(work.hair, "P", "point")) ?? {};
  const [ray, point] = [work.lens.rayAt(pixel), new Vector3()];
  const skinDistance = hitAt(work, pixel)?.distance ?? Infinity;
  let [nearest, least] = [undefined as Vector3 | undefined, Infinity];
  for (let index = 0; index < count; index += Math.ceil(count / MOST_POINTS_TRIED)) {
    const distance = point.fromArray(data, 3 * index).distanceTo(ray.origin);
    const angle = ray.distanceToPoint(point) / distance;
    if (angle < least && distance < skinDistance) [nearest, least] = [point.clone(), angle];
  }
  return nearest && work.lens.pixelOf(nearest).distanceTo(pixel) <= radius ? nearest : undefined;
}

/** A stroke among the strands stays as deep as this point. */
function depthFor(work: Workpiece, pixel: Vector2, radius: number): Vector3 {
  const whole = work.skin ?? work.hair;
  const middle = whole ? boundsOf(whole).getCenter(new Vector3()) : new Vector3();
  return hairAt(work, pixel, radius) ?? hitAt(work, pixel)?.position ?? middle;
}

interface Brushing {
  node: string;
  tool: Tool;
  settings: JsonObject;
  /** In pixels. */
  radius: number;
}

/** A stroke on the skin begins where the pointer first meets it, and is lifted over the gaps. */
export function brushGesture(work: Workpiece, { node, tool, settings, radius }: Brushing): Gesture {
  const { lens } = work;
  let stroke: Stroke | undefined;
  let last: { pixel: Vector2; place: Vector3 } | undefined;
  let isLifted = false;

  function placeAt(pixel: Vector2): Vector3 | undefined {
    if (!tool.onSkin) return lens.beside(last?.place ?? depthFor(work, pixel, radius), pixel);
    const inAir = tool.name === "draw" && last ? lens.beside(last.place, pixel) : undefined;
    return hitAt(work, pixel)?.position ?? inAir;
  }

  function move(pixel: Vector2, pressure: number): void {
    if (last && last.pixel.distanceTo(pixel) < Math.min(LEAST_STEP * radius, 4)) return;
    const place = placeAt(pixel);
    if (place && last && isLifted) {
      stroke?.add([...last.place.toArray(), 0]);
      stroke?.add([...place.toArray(), 0]);
    }
    isLifted = !place;
    if (!place) return;
    const eye = lens.rayAt(pixel).origin.toArray();
    stroke ??= new Stroke(node, { ...settings, eye, radius: radius * lens.pixelSizeAt(place) });
    stroke.add([...place.toArray(), tool.options.includes("strength") ? pressure : 1]);
    last = { pixel, place };
  }
  return { move, end: (how) => stroke?.end(how) };
}

export function pullGesture(work: Workpiece, start: Vector2, radius: number): Gesture | undefined {
  const held = hairAt(work, start, radius);
  if (!held) return undefined;
  const { lens } = work;
  const offset = lens.pixelOf(held).sub(start);
  const grip = { from: held.toArray(), radius: radius * lens.pixelSizeAt(held) };
  return {
    move: (pixel) =>
      set({ hand: { ...grip, to: lens.beside(held, pixel.clone().add(offset)).toArray() } }),
    end: () => set({ hand: undefined }),
  };
}
