// Between a plain value and the text of an expression.
import { expressionOf, soleSetting } from "../graph/forms";
import { isNumbers, print, type Json } from "../graph/json";
import type { Param } from "../graph/operators";
import { constrain, isAmount } from "../graph/params";
import { parse } from "../graph/text";

/** An expression that is being begun, and the part of it that typing replaces. */
export interface Opening {
  text: string;
  selected: [start: number, end: number];
}

/** Begun in one field of a vector, it keeps the other two. */
export function openingFor(value: Json, axis: number): Opening {
  const text = value === null ? "" : print(typeof value === "boolean" ? Number(value) : value);
  const items = isNumbers(value, 3) ? value.map(String) : [];
  const item = items[axis];
  const start = items.slice(0, axis).reduce((sum, each) => sum + each.length + 2, 1);
  return { text, selected: item ? [start, start + item.length] : [0, text.length] };
}

function fits({ type }: Param, value: Json | undefined): boolean {
  if (type === "bool") return typeof value === "boolean";
  return type === "vec3" ? isNumbers(value, 3) : typeof value === "number";
}

/** A plain value ends an expression, unless that has only just been asked for. Nothing resets it. */
export function typedAmount(param: Param, typed: string, isNew: boolean): Json | undefined {
  const text = typed.replace(/^\s*=\s*/, "");
  const { value } = parse(text);
  if (!text.trim()) return undefined;
  // What is no number can only be handed a setting, so anything else is meant as it stands.
  if (!isAmount(param) && !soleSetting({ expr: text }))
    return param.type === "ramp" ? (value ?? text) : text;
  return fits(param, value) && !isNew && !text.includes("/") ? value : { expr: text };
}

/** What takes an expression's place: the first of `usual` that is plain, or else the least value. */
export function plainInstead(param: Param, usual: (Json | undefined)[]): Json {
  const plain = usual.find((each) => (each ?? null) !== null && expressionOf(each) === undefined);
  const least: Partial<Record<Param["type"], Json>> = {
    ...{ bool: false, vec3: [0, 0, 0], ramp: [[0, 1]], enum: param.choices?.[0] ?? "" },
    ...{ int: constrain(param, 0), float: constrain(param, 0) },
  };
  return plain ?? least[param.type] ?? "";
}
