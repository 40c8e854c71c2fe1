// The descriptors that `mane ops --json` prints. All that the page knows of operators is here.
import type { Json } from "./json";

interface Named {
  name: string;
  label?: string;
  help?: string;
}

export interface Port extends Named {
  /** Several joined by "|", or "*". On an output, null means the type of the input it passes. */
  type: string | null;
  passes?: string;
  optional?: boolean;
  list?: boolean;
}

export interface Param extends Named {
  type:
    "bool" | "int" | "float" | "vec3" | "string" | "path" | "enum" | "ramp" | "channel" | "json";
  default: Json;
  min?: number;
  max?: number;
  above_min?: boolean;
  choices?: string[];
  unit?: string;
  cm_power?: number;
  y_up?: boolean;
  group?: string;
  required?: boolean;
  keyable?: boolean;
  /** A position whose default is no length, such as one that is found from the geometry. */
  place?: boolean;
  /** It can differ by strand: it takes a channel, and its expression sees attributes. */
  mapped?: boolean;
  /** It also takes a ramp. */
  ramped?: boolean;
  /** A string that is the text of an expression. */
  expression?: boolean;
}

export interface Operator extends Named {
  version: number;
  inputs: Port[];
  outputs: Port[];
  params: Param[];
  isPreset?: boolean;
}

export interface Preset {
  /** Its interface. */
  op: Operator;
  text: string;
  root: Json | undefined;
}

export interface Catalogue {
  operators: Operator[];
  /** The base of each type that has one. */
  bases: ReadonlyMap<string, string>;
  /** By their names as the graph spells them, or would spell those that are nested. */
  presets?: ReadonlyMap<string, Preset>;
}

export function labelOf({ name, label }: Named): string {
  return label ?? name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export function newestOperators({ operators }: Catalogue): Operator[] {
  return operators.filter(
    (op) => !operators.some((other) => other.name === op.name && other.version > op.version),
  );
}

export function canBypass(op: Operator): boolean {
  return op.outputs.length === 0 || op.outputs.some((port) => port.passes);
}

/** A type, its base, the base of that, and so on. */
export function lineage({ bases }: Catalogue, type: string): string[] {
  const types = new Set([type]);
  for (const each of types) types.add(bases.get(each) ?? each);
  return [...types];
}

export function accepts(catalogue: Catalogue, port: Port, type: string): boolean {
  const wanted = port.type?.split("|") ?? [];
  return wanted.includes("*") || lineage(catalogue, type).some((each) => wanted.includes(each));
}
