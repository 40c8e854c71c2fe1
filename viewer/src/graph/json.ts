export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}
export type Path = readonly (string | number)[];

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** An own member, so that a node may be called "constructor". */
export function member(value: Json | undefined, key: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

export function itemAt(value: Json | undefined, path: Path): Json | undefined {
  return path.reduce((at, key) => member(at, String(key)), value);
}

export function members(value: Json | undefined): [string, Json][] {
  const entries = isObject(value) ? Object.entries(value) : [];
  return entries.filter((entry): entry is [string, Json] => entry[1] !== undefined);
}

export function keysOf(...values: (Json | undefined)[]): string[] {
  return [...new Set(values.flatMap((value) => members(value).map(([key]) => key)))];
}

export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => equal(item, b[index]));
  }
  if (isObject(a) && isObject(b)) {
    return keysOf(a, b).every((key) => equal(member(a, key), member(b, key)));
  }
  return a === b;
}

export function isNumbers(value: Json | undefined, count: number): value is number[] {
  return (
    Array.isArray(value) && value.length === count && value.every((x) => typeof x === "number")
  );
}

/** On one line, spaced as the example graphs are. */
export function print(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(print).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const pairs = members(value).map(([key, item]) => `${JSON.stringify(key)}: ${print(item)}`);
  return `{${pairs.join(", ")}}`;
}
