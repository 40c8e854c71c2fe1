// Parameters' defaults and keys, read as the engine reads them (core/src/graph/param.c).
import { fromParts, partsOf } from "./forms";
import { isNumbers, isObject, member, type Json } from "./json";
import type { GraphNode } from "./model";
import type { Param } from "./operators";
import { parse } from "./text";

export interface Scene {
  fps: number;
  frames: [number, number];
  units: string;
  up: string;
}

export type Key = [frame: number, value: Json];

export interface Keyed {
  keys: Key[];
  interpolation: string;
}

const KEYED_TYPES = ["bool", "int", "float", "vec3"];
export const INTERPOLATIONS = ["linear", "smooth", "step"];
export const UNITS_PER_CM: Record<string, number> = { cm: 1, mm: 10, m: 0.01, in: 1 / 2.54 };

/** Drops the noise of binary arithmetic. */
export function tidy(number: number, digits = 12): number {
  return Number(number.toPrecision(digits)) + 0;
}

/** The power of length in its unit. */
export function lengthPower({ cm_power, place }: Param): number {
  return cm_power ?? (place ? 1 : 0);
}

/** What converts such a quantity between two of the scene's units. */
export function lengthFactor(power: number, from: string, to: string): number {
  return ((UNITS_PER_CM[to] ?? 1) / (UNITS_PER_CM[from] ?? 1)) ** power;
}

export function defaultOf(param: Param, scene: Scene): Json {
  const scale = (UNITS_PER_CM[scene.units] ?? 1) ** (param.cm_power ?? 0);
  if (typeof param.default === "number") return tidy(param.default * scale);
  if (param.type !== "vec3" || !isNumbers(param.default, 3)) return param.default;
  const [x = 0, y = 0, z = 0] = param.default.map((number) => tidy(number * scale));
  return param.y_up && scene.up === "z" ? [x, 0 - z, y] : [x, y, z];
}

export function unitOf(param: Param, scene: Scene): string {
  const unit = param.unit ?? "";
  return param.cm_power ? unit.replace("cm", scene.units) : unit;
}

/** Choices ignore case, spaces and underscores. */
export function findChoice(choices: string[], given: Json | undefined): string | undefined {
  const plain = (name: string) => name.replace(/[ _]/g, "").toLowerCase();
  return choices.find((choice) => typeof given === "string" && plain(choice) === plain(given));
}

/** The well-formed [position, value] pairs of a ramp or of keys, in order. */
export function sortedPairs(value: Json | undefined): Key[] {
  const isPair = (pair: Json): pair is Key =>
    Array.isArray(pair) && pair.length === 2 && typeof pair[0] === "number";
  return (Array.isArray(value) ? value.filter(isPair) : []).sort((a, b) => a[0] - b[0]);
}

/** Whether it can be keyed or computed. */
export function isAmount({ type }: Param): boolean {
  return KEYED_TYPES.includes(type);
}

/** A vector of lengths is a place, unless it is an extent or a move. */
export function isPosition({ type, name, unit, place }: Param): boolean {
  return (
    type === "vec3" && (place ?? (unit === "cm" && !/(size|scale|translate|offset)$/.test(name)))
  );
}

/** Also the keys on a parameter that is not keyable, so that the user can see and remove them. */
export function readKeys(param: Param, value: Json | undefined): Keyed | undefined {
  const keys = isAmount(param) ? sortedPairs(member(value, "keys")) : [];
  const interpolation = findChoice(INTERPOLATIONS, member(value, "interpolation")) ?? "linear";
  return keys.length ? { keys, interpolation } : undefined;
}

/** `written` with other keys. */
export function withKeys(written: Json | undefined, keys: Key[]): Json {
  return { ...(isObject(written) ? written : {}), keys: sortedPairs(keys) };
}

export function putKey(keys: Key[], frame: number, value: Json): Key[] {
  return [...keys.filter(([at]) => at !== frame), [frame, value]];
}

export function valueAt(param: Param, { keys, interpolation }: Keyed, frame: number): Json {
  const index = Math.max(
    0,
    keys.findLastIndex(([at]) => at <= frame),
  );
  const [at, held] = keys[index] ?? [frame, null];
  const holds = interpolation === "step" || param.type === "bool";
  if (holds || frame <= at || index === keys.length - 1) return held;
  const along = (axis: number) => {
    const curve = keys.map(([x, value]) => ({ x, y: Number(component(value, axis)) }));
    return between(curve, index, frame, interpolation === "smooth");
  };
  if (param.type === "vec3") return [0, 1, 2].map(along);
  return param.type === "int" ? Math.sign(along(0)) * Math.round(Math.abs(along(0))) : along(0);
}

/** A lone number stands for every axis. */
export function component(value: Json, axis: number): Json | undefined {
  return Array.isArray(value) ? value[axis] : value;
}

type Curve = { x: number; y: number }[];

function between(curve: Curve, index: number, x: number, smooth: boolean): number {
  const [from, to] = [curve[index], curve[index + 1]];
  if (!from || !to) return NaN;
  const span = to.x - from.x;
  const t = (x - from.x) / span;
  if (!smooth) return from.y + (to.y - from.y) * t;
  const slopes = (1 - t) * slope(curve, index) - t * slope(curve, index + 1);
  return from.y + (to.y - from.y) * t * t * (3 - 2 * t) + span * t * (1 - t) * slopes;
}

/** A weighted harmonic mean of the chords on either side; flat at the ends and at a turn. */
function slope(curve: Curve, index: number): number {
  const [previous, key, next] = [curve[index - 1], curve[index], curve[index + 1]];
  if (!previous || !key || !next) return 0;
  const [left, right] = [key.x - previous.x, next.x - key.x];
  const [before, after] = [(key.y - previous.y) / left, (next.y - key.y) / right];
  if (before * after <= 0) return 0;
  return (3 * (left + right)) / ((2 * right + left) / before + (right + 2 * left) / after);
}

/** The nearest number that the parameter allows. */
export function constrain(param: Param, number: number): number {
  const { min = -Infinity, max = Infinity } = param;
  const whole = param.type === "int";
  const rounded = whole ? Math.round(number) : number;
  if (param.above_min && rounded <= min) return min + (whole ? 1 : 1e-6);
  return Math.min(Math.max(rounded, min), max);
}

/** What `--set` gives a parameter, or with the node "scene" a setting. The last one counts. */
export function overrideOf(overrides: string[], node: string, param: string): Json | undefined {
  const start = `${node}.${param}=`;
  const given = overrides.findLast((each) => each.startsWith(start))?.slice(start.length);
  if (given === undefined) return undefined;
  const { value, error } = parse(given);
  return error === undefined ? value : given;
}

/** The value that the engine uses at a frame. Undefined if the node has no such parameter. */
export function effectiveValue(
  node: GraphNode | undefined,
  name: string,
  { scene, overrides, frame }: { scene: Scene; overrides: string[]; frame: number },
): Json | undefined {
  const param = node?.op?.params.find((each) => each.name === name);
  if (!node || !param) return undefined;
  const written =
    overrideOf(overrides, node.name, name) ?? member(member(node.json, "params"), name);
  const { value = null } = partsOf(written ?? defaultOf(param, scene));
  const keyed = readKeys(param, value);
  return keyed ? valueAt(param, keyed, frame) : value;
}

/** `written` with another amount, which is a key at this frame if the amount is animated. */
export function withAmount(param: Param, written: Json | undefined, frame: number, next: Json) {
  const parts = partsOf(written);
  const keyed = param.keyable ? readKeys(param, parts.value) : undefined;
  const value = keyed ? withKeys(parts.value, putKey(keyed.keys, frame, next)) : next;
  return fromParts({ ...parts, value });
}

/** Ranges wider than this many times a parameter's default are limits, not scales. */
const WIDEST_SPAN = 20;

/** The size of the parameter's usual values, and its range if that is worth dragging across. */
export function scaleOf(param: Param, value: Json, scene: Scene) {
  const { min = -Infinity, max = Infinity, unit, cm_power = 0 } = param;
  const size = (json: Json) => Math.max(0, ...[json].flat().map((x) => Math.abs(Number(x)) || 0));
  const plain = unit === "degrees" ? 90 : (UNITS_PER_CM[scene.units] ?? 1) ** cm_power;
  const usual = size(defaultOf(param, scene)) || plain;
  const span: [number, number] | undefined =
    max - min <= WIDEST_SPAN * Math.max(usual, plain) && max - min <= 400 ? [min, max] : undefined;
  // Amounts such as a stiffness span orders of magnitude; a signed value has to get through zero.
  return { span, scale: min >= 0 ? size(value) || usual : Math.max(size(value), usual) };
}
