// Which of a node's parameters get a handle, and where it stands.
import { Vector3, type Box3 } from "three";
import { isNumbers } from "../graph/json";
import type { GraphNode } from "../graph/model";
import type { Param } from "../graph/operators";
import { effectiveValue, findChoice, isPosition, overrideOf } from "../graph/params";
import type { State } from "../session/store";

export const TRANSFORM_MODES = ["move", "rotate", "scale", "pivot"] as const;
export type TransformMode = (typeof TRANSFORM_MODES)[number];

export interface Handle {
  /** A `plane` is the direction that is its normal. */
  kind: "point" | "direction" | "plane" | "rotation" | "scale";
  param: Param;
  value: Vector3;
  /** A point is drawn here, which need not be its value. The others start here. */
  at: Vector3;
  /** A point is joined to this one by a line. */
  partner?: Vector3 | undefined;
  /** The Euler angles that turn a scale's axes. */
  turn?: Vector3 | undefined;
}

export type Context = Pick<State, "scene" | "overrides" | "frame"> & {
  mode: TransformMode;
  /** Around what is on show. */
  bounds: Box3;
};

interface Use {
  /** The position that a direction starts at. Without one, it stands in the middle of the picture. */
  from?: string;
  isPlane?: boolean;
  /** The parameter counts only while another is one of some choices. */
  when?: [param: string, ...choices: string[]];
}

const TAIL: Record<string, Use> = { direction: { from: "tie", when: ["shape", "tail"] } };

/** What descriptors do not say. Other operators and presets get handles for places and directions. */
const USES = new Map(
  Object.entries<Record<string, Use>>({
    cut: {
      origin: { when: ["mode", "plane"] },
      normal: { from: "origin", isPlane: true, when: ["mode", "plane"] },
    },
    mirror: { normal: { from: "origin", isPlane: true } },
    comb: { part_plane: { from: "part_origin", isPlane: true } },
    channel: {
      start: { when: ["source", "gradient"] },
      end: { when: ["source", "gradient"] },
      center: { when: ["source", "distance", "surface_distance"] },
    },
    gather: TAIL,
    braid: TAIL,
  }),
);

/** Undefined when it is unset, or an expression, whose value only the engine knows. */
function vectorOf(node: GraphNode, name: string, context: Context): Vector3 | undefined {
  const value = effectiveValue(node, name, context);
  if (typeof value === "number") return new Vector3().setScalar(value);
  return isNumbers(value, 3) ? new Vector3(...value) : undefined;
}

/** A gradient that is not told where runs from the bottom of the geometry to its top. */
function placeOf(node: GraphNode, name: string, context: Context): Vector3 | undefined {
  const { bounds, scene } = context;
  const end = node.opName === "channel" && { start: bounds.min, end: bounds.max }[name];
  if (!end || effectiveValue(node, name, context) !== null) return vectorOf(node, name, context);
  const up = scene.up === "z" ? 2 : 1;
  return bounds.getCenter(new Vector3()).setComponent(up, end.getComponent(up));
}

/** A gradient has both its ends or neither, so setting one writes the other where it was. */
export function impliedBy(node: GraphNode, { name }: Param, context: Context): [string, Vector3][] {
  const other = node.opName === "channel" && { start: "end", end: "start" }[name];
  const isUnset = other && effectiveValue(node, other, context) === null;
  const place = isUnset ? placeOf(node, other, context) : undefined;
  return other && place ? [[other, place]] : [];
}

function isInUse(node: GraphNode, { when }: Use, context: Context): boolean {
  const [name, ...choices] = when ?? [];
  return !name || findChoice(choices, effectiveValue(node, name, context)) !== undefined;
}

function handleOf(node: GraphNode, param: Param, context: Context): Handle[] {
  const use = USES.get(node.opName)?.[param.name] ?? {};
  const value = placeOf(node, param.name, context);
  const isIdle =
    param.name === "part_origin" && effectiveValue(node, "part_plane", context) === null;
  if (!value || isIdle || !isInUse(node, use, context)) return [];
  if (isPosition(param)) {
    const partner = param.name === "end" ? placeOf(node, "start", context) : undefined;
    return [{ kind: "point", param, value, at: value, partner }];
  }
  const at = use.from ? placeOf(node, use.from, context) : context.bounds.getCenter(new Vector3());
  const isDirection = use.from !== undefined || param.name.endsWith("direction");
  return at && isDirection ? [{ kind: use.isPlane ? "plane" : "direction", param, value, at }] : [];
}

function transformHandle(node: GraphNode, context: Context): Handle[] {
  const [name, kind] = (
    {
      move: ["translate", "point"],
      rotate: ["rotate", "rotation"],
      scale: ["scale", "scale"],
      pivot: ["pivot", "point"],
    } as const
  )[context.mode];
  const [value, translate, pivot, turn] = [name, "translate", "pivot", "rotate"].map((each) =>
    vectorOf(node, each, context),
  );
  const param = node.op?.params.find((each) => each.name === name);
  return param && value && translate && pivot
    ? [{ kind, param, value, at: translate.add(pivot), turn }]
    : [];
}

export function handlesOf(node: GraphNode, context: Context): Handle[] {
  const vectors = node.op?.params.filter(({ type }) => type === "vec3") ?? [];
  const all =
    node.opName === "transform"
      ? transformHandle(node, context)
      : vectors.flatMap((param) => handleOf(node, param, context));
  const isFree = ({ param }: Handle) =>
    overrideOf(context.overrides, node.name, param.name) === undefined;
  return node.bypass ? [] : all.filter(isFree);
}
