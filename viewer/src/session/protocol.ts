// The messages between the page and `mane serve`. docs/protocol.md describes them.
import type { JsonObject } from "../graph/json";
import type { Conflict } from "../graph/merge";
import type { Operator } from "../graph/operators";
import type { Scene } from "../graph/params";

export const PROTOCOL = 1;

export interface Hand {
  from: number[];
  to: number[];
  radius: number;
}

export interface View {
  outputs: string[];
  frame: number;
  density: number;
  max_points: number | undefined;
  attributes: string[];
  live: boolean;
  stroke_density: number | undefined;
}

export type Request =
  | { type: "stroke"; id: number; node: string; frame: number; path: string; stroke: JsonObject }
  | { type: "drop_stroke"; id: number }
  | { type: "edit"; revision: number; text?: string; base: string; conflicts: Conflict[] }
  | ({ type: "view"; id: number; hand: Hand | undefined } & View)
  | { type: "digest"; id: number; output: string; frame: number }
  | { type: "start_run" | "stop_run" }
  | { type: "list"; id: number; folder: string }
  | { type: "presets"; id: number }
  | { type: "create_preset"; id: number; name: string; text: string }
  | { type: "save"; id: number; text: string; base: string };

export interface DiskText {
  text: string;
  stamp: string;
}

export interface Plugins {
  operators: Operator[];
  types?: Record<string, string>;
}

export interface RunState {
  type: "run_state";
  state: "none" | "running" | "complete" | "cancelled" | "failed";
  done?: number;
  total?: number;
  message?: string;
  files?: string[];
}

export interface SharedDraft {
  text: string;
  base: string;
  conflicts?: Conflict[];
}

export interface Hello extends Plugins {
  type: "hello";
  protocol: number;
  file: string;
  disk: DiskText;
  draft: string | null;
  base: DiskText;
  conflicts?: Conflict[];
  restored: boolean;
  run?: RunState;
  overrides: string[];
  folders: string[];
  limits: { message_bytes: number };
}

export interface Problem {
  node: string | null;
  message: string;
}

export interface Verdict {
  type: "graph";
  revision: number;
  scene: Scene;
  problems: Problem[];
  missing: string[];
  nodes: Record<string, { usable: boolean; preset?: Operator; file?: string; instance?: string }>;
  preset_texts?: Record<string, string>;
}

export interface NodeStatus {
  seconds?: number;
  state: "computed" | "cached" | "idle" | "live";
}

export interface Failure {
  type: "failed";
  id?: number;
  message: string;
  node?: string | null;
}

export type Answer =
  | { type: "stroked"; id: number; revision?: string }
  | { type: "digest"; id: number; digest: string }
  | { type: "saved"; id: number; stamp: string }
  | { type: "created"; id: number }
  | { type: "presets"; id: number; presets: { name: string; text: string }[] }
  | { type: "listing"; id: number; folders: string[]; files: string[] };

export type Message =
  | Hello
  | Verdict
  | Failure
  | Answer
  | Picture
  | { type: "status"; nodes: Record<string, NodeStatus>; cached: number[] }
  | RunState
  | { type: "kept"; revision: number; error?: string }
  | { type: "message"; level: string; text: string }
  | ({ type: "draft" } & SharedDraft)
  | ({ type: "disk" } & DiskText)
  | ({ type: "reload"; reason: string; quiet?: boolean } & Partial<Plugins>);

const SCALARS = {
  f32: Float32Array,
  f64: Float64Array,
  i32: Int32Array,
  i64: BigInt64Array,
  u8: Uint8Array,
};

export type Numbers = Float32Array | Float64Array | Int32Array | Uint8Array;

export interface AttributeName {
  domain: string;
  name: string;
  components: number;
}

export interface Attribute extends AttributeName {
  count: number;
  /** The same object from picture to picture for as long as it does not change. */
  data: Numbers;
}

export interface Value<Array = Attribute> {
  output: string;
  type: string;
  total: number;
  /** `range` is that of the whole value, however few of its strands were sent. */
  available: (AttributeName & { range?: [number, number] })[];
  arrays: Array[];
}

/** A force, sampled on a grid. Each array has three numbers a sample; one that is not finite is null. */
export interface Field {
  output: string;
  spacing: number;
  P: number[];
  air_velocity: (number | null)[];
  acceleration: (number | null)[];
}

export interface Picture<Array = Attribute> {
  type: "geometry";
  id: number;
  frame: number;
  live: boolean;
  seconds: number;
  values: Value<Array>[];
  fields: Field[];
}

interface Listed extends AttributeName {
  scalar: keyof typeof SCALARS;
  count: number;
  offset?: number;
  same?: boolean;
}

export function findArray(value: Value, name: string, domain?: string): Attribute | undefined {
  return value.arrays.find((each) => each.name === name && (!domain || each.domain === domain));
}

/** The arrays are views of `bytes`, or those of the previous picture where they are the same. */
export function decodePicture(bytes: ArrayBuffer, previous: Picture | undefined): Picture {
  const length = new DataView(bytes).getUint32(0, true);
  const json = new TextDecoder().decode(new Uint8Array(bytes, 4, length));
  const header = JSON.parse(json) as Picture<Listed>;
  const start = Math.ceil((4 + length) / 8) * 8;
  const values = header.values.map((value, index) => {
    const before = previous?.values[index];
    const arrays = value.arrays.flatMap(({ scalar, same, offset = 0, ...array }) => {
      if (same) return (before && findArray(before, array.name, array.domain)) ?? [];
      const Type = SCALARS[scalar];
      const data = new Type(bytes, start + offset, array.count * array.components);
      return {
        ...array,
        data: data instanceof BigInt64Array ? Int32Array.from(data, Number) : data,
      };
    });
    return { ...value, arrays };
  });
  return { ...header, values };
}
