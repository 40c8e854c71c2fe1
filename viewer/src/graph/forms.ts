// The forms of a written parameter. Its amount is plain, keyed or an expression, and may be
// multiplied by maps: {"value": amount, "channel": name, "curve": ramp}.
import { isObject, member, members, type Json } from "./json";

export interface Parts {
  value?: Json | undefined;
  channel?: Json | undefined;
  curve?: Json | undefined;
}

export const PARTS = ["value", "channel", "curve"] as const;

export function hasMaps(written: Json | undefined): boolean {
  const keys = members(written).map(([key]) => key);
  return keys.length > 0 && keys.every((key) => PARTS.some((part) => part === key));
}

export function partsOf(written: Json | undefined): Parts {
  return hasMaps(written) && isObject(written) ? written : { value: written };
}

/** The shortest form. Maps need an amount to multiply, which is `usual` if the parts have none. */
export function fromParts({ value, channel, curve }: Parts, usual?: Json): Json | undefined {
  const isMapped = channel !== undefined || curve !== undefined;
  return isMapped ? { value: value ?? usual, channel, curve } : value;
}

/** The text of {"expr": ...}, which only the engine evaluates. */
export function expressionOf(value: Json | undefined): string | undefined {
  const text = member(value, "expr");
  return typeof text === "string" ? text : undefined;
}

export function reference(setting: string): Json {
  return { expr: `$${setting}` };
}

/** The setting that the value hands on, if that is all it does. */
export function soleSetting(value: Json | undefined): string | undefined {
  return /^ *\$(\w+) *$/.exec(expressionOf(value) ?? "")?.[1];
}

/** The names of the settings that are read by what is written under `key` in params or overrides. */
export function settingsIn(written: Json | undefined, key: string | number = ""): string[] {
  const isCode = typeof written === "string" && /(^|\.)expr$/.test(String(key));
  const text = (isCode ? written : expressionOf(written))?.replace(/#.*/g, "");
  if (text !== undefined) return (text.match(/\$\w+/g) ?? []).map((name) => name.slice(1));
  return hasMaps(written) ? members(written).flatMap(([, part]) => settingsIn(part)) : [];
}

/** Whether it has a name that is no function, component, variable, setting, constant or time. */
export function readsAttributes(amount: Json | undefined): boolean {
  const text = expressionOf(amount)?.replace(/#.*/g, "") ?? "";
  const known: string[] = ["frame", "time", "PI", ...(text.match(/\w+(?=\s*=(?!=))/g) ?? [])];
  const names = text.match(/(?<![\w$]|\.\s*)[A-Za-z_]\w*\b(?!\s*\()/g) ?? [];
  return names.some((name) => !known.includes(name));
}

/** Multiplies an amount that is plain or keyed. The fifteen digits are the engine's. */
export function scaled(written: Json, factor: number): Json {
  if (factor === 1) return written;
  if (typeof written === "number") return Number((written * factor).toPrecision(15));
  if (Array.isArray(written)) return written.map((each) => scaled(each, factor));
  if (!isObject(written)) return written;
  const { keys, value } = written;
  const key = (pair: Json) =>
    Array.isArray(pair) ? pair.map((each, at) => (at ? scaled(each, factor) : each)) : pair;
  if (Array.isArray(keys)) return { ...written, keys: keys.map(key) };
  return value === undefined ? written : { ...written, value: scaled(value, factor) };
}
