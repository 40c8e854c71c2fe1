// The settings of a file's `interface`: reading, promoting, renaming and removing them.
import { inTurn, setMember, type Edit } from "./edits";
import { fromParts, hasMaps, partsOf, reference, scaled, settingsIn } from "./forms";
import { expressionOf, soleSetting } from "./forms";
import { itemAt, member, members, type Json, type JsonObject, type Path } from "./json";
import type { Graph } from "./model";
import { labelOf, type Param } from "./operators";
import { lengthFactor, lengthPower, readKeys, withKeys, type Key } from "./params";
import { unitsOf } from "./presets";
import { renameKey, setValue } from "./text";

export const SETTINGS = ["interface", "params"] as const;

export function declaredSettings(root: Json | undefined): Map<string, Json> {
  return new Map(members(itemAt(root, SETTINGS)));
}

/** Why the name cannot be given to a new setting, or undefined. */
export function refuseSettingName(root: Json | undefined, name: string): string | undefined {
  if (declaredSettings(root).has(name)) return `There is already a setting called ${name}`;
  return /^[A-Za-z_]\w*$/.test(name) && name !== "bypass"
    ? undefined
    : `A setting's name has letters, digits and underscores, no digit first, and is not "bypass"`;
}

/** A declaration as a parameter whose value is the setting's default, in the setting's own unit. */
export function settingParam(name: string, declared: Json): Param {
  const only = <T extends Json>(key: string, fits: (value: Json) => value is T) => {
    const value = member(declared, key);
    return value !== undefined && fits(value) ? value : undefined;
  };
  const text = (key: string) => only(key, (value) => typeof value === "string");
  const number = (key: string) => only(key, (value) => typeof value === "number");
  const type = (text("type") ?? "json") as Param["type"];
  return {
    ...{ name, type, default: null, min: number("min"), max: number("max") },
    ...{ label: text("label"), help: text("help"), group: text("group"), unit: text("unit") },
    choices: only("choices", (value) => Array.isArray(value))?.map(String),
    keyable: ["bool", "int", "float", "vec3"].includes(type),
  };
}

/** Some vectors of operators take a lone number for every axis, which no setting does. */
export function forSetting(param: Param, amount: Json | undefined): Json | undefined {
  const whole = (value: Json) => (typeof value === "number" ? [value, value, value] : value);
  if (param.type !== "vec3" || amount === undefined) return amount;
  const keys = readKeys(param, amount)?.keys.map(([frame, value]): Key => [frame, whole(value)]);
  return keys ? withKeys(amount, keys) : whole(amount);
}

/** A setting's maps reach a parameter only if that hands it on whole, without maps of its own. */
export function takesMaps({ mapped }: Param, written: Json | undefined): boolean {
  return mapped === true && !hasMaps(written);
}

/**
 * A setting that gives the parameter what it has now. `written` is in `units`; without that, the
 * setting takes the operator's default, which is in cm.
 */
export function declarationOf(
  param: Param,
  name: string,
  written: Json | undefined,
  units: string,
): JsonObject {
  const value = forSetting(param, partsOf(written).value);
  const isOwn = value !== undefined;
  const unit = param.unit ?? (param.place ? "cm" : undefined);
  const isLength = lengthPower(param) !== 0;
  const limit = (number?: number) => (isLength && number !== 0 ? undefined : number);
  // The default of a preset's setting may read settings that this file lacks.
  const usual = settingsIn(param.default).length ? undefined : (param.default ?? undefined);
  return {
    type: param.type,
    default: isOwn ? value : usual,
    unit: isOwn && isLength ? unit?.replace("cm", units) : unit,
    min: limit(param.min),
    max: limit(param.max),
    choices: param.choices,
    ...(takesMaps(param, written) && (param.ramped ? { ramped: true } : { mapped: true })),
    y_up: (!isOwn && param.y_up) || undefined,
    label: name === param.name && labelOf({ name }) !== labelOf(param) ? param.label : undefined,
    help: param.help || undefined,
  };
}

/** What a parameter becomes once its amount is a setting. Its maps stay with it. */
export function reading(setting: string, written: Json | undefined): Json | undefined {
  return fromParts({ ...partsOf(written), value: reference(setting) });
}

/** Makes a parameter of the graph's own, or one that it overrides, a setting of the graph. */
export function promote(place: Path, param: Param, name: string, written: Json | undefined): Edit {
  return (text, { root }) => {
    const declared = declarationOf(param, name, written, unitsOf(root));
    return setValue(setValue(text, [...SETTINGS, name], declared), place, reading(name, written));
  };
}

/** Every place where a node may read a setting, with what is written there. */
export function valuesOfNode(name: string, json: Json): [Path, Json][] {
  const bypass = member(json, "bypass");
  const listed = ["params", "overrides"].flatMap((group) =>
    members(member(json, group)).map(([key, value]): [Path, Json] => [
      ["nodes", name, group, key],
      value,
    ]),
  );
  return bypass === undefined ? listed : [...listed, [["nodes", name, "bypass"], bypass]];
}

/** The places that read a setting, down to the part of a value with maps. */
export function readersOf({ root, nodes }: Graph, setting: string): [Path, Json][] {
  const defaults = [...declaredSettings(root)].map(([name, declared]): [Path, Json] => [
    [...SETTINGS, name, "default"],
    member(declared, "default") ?? null,
  ]);
  return [...[...nodes.values()].flatMap(({ name, json }) => valuesOfNode(name, json)), ...defaults]
    .flatMap(([path, value]): [Path, Json][] =>
      hasMaps(value)
        ? members(value).map(([key, part]) => [[...path, key], part])
        : [[path, value]],
    )
    .filter(([path, value]) => settingsIn(value, path.at(-1)).includes(setting));
}

export function renameSetting(from: string, to: string): Edit {
  const respelt = (code: string) =>
    code.replace(/\$\w+/g, (name) => (name === `$${from}` ? `$${to}` : name));
  const rewritten = (value: Json) =>
    typeof value === "string" ? respelt(value) : { expr: respelt(expressionOf(value) ?? "") };
  return (text, graph) => {
    const readers = readersOf(graph, from);
    const edited = readers.reduce(
      (all, [path, value]) => setValue(all, path, rewritten(value)),
      text,
    );
    return renameKey(edited, [...SETTINGS, from], to);
  };
}

export function setSetting(name: string, key: string, value: Json | undefined): Edit {
  return (text) => setValue(text, [...SETTINGS, name, key], value);
}

/** Takes a declaration away, and with the last one the interface that held only settings. */
export function dropSetting(name: string): Edit {
  return (text, { root }) => {
    const isAll =
      declaredSettings(root).size === 1 && members(member(root, "interface")).length === 1;
    return isAll
      ? setValue(text, ["interface"], undefined)
      : setMember(text, [...SETTINGS, name], undefined);
  };
}

/** A setting's default as a parameter of the same file would spell it. */
function spelledOut(root: Json | undefined, declared: Json | undefined): Json | undefined {
  const [value, unit] = [member(declared, "default"), member(declared, "unit")];
  const length = /^(.*?)\b(cm|mm|m|in)\b(²|\^2|³|\^3)?/.exec(typeof unit === "string" ? unit : "");
  const [, before = "", from = "", raised = ""] = length ?? [];
  const size = /[²2]/.test(raised) ? 2 : raised ? 3 : 1;
  const power = length ? (/\/|per /.test(before) ? -size : size) : 0;
  const result =
    value === undefined ? value : scaled(value, lengthFactor(power, from, unitsOf(root)));
  const turns = member(declared, "y_up") === true && itemAt(root, ["scene", "up"]) === "z";
  if (!turns || !Array.isArray(result)) return result;
  return [result[0] ?? 0, 0 - Number(result[2]), result[1] ?? 0];
}

/** The places that would break without the setting, since they do more than hand it on. */
export function dependantsOf(graph: Graph, name: string): Path[] {
  return readersOf(graph, name)
    .filter(([path, written]) => path[0] !== "nodes" || soleSetting(written) !== name)
    .map(([path]) => path);
}

/** The parameters that hand the setting on get its value. */
export function removeSetting(name: string): Edit {
  return (text, graph) => {
    const value = spelledOut(graph.root, declaredSettings(graph.root).get(name));
    const inlined = readersOf(graph, name).map(
      ([path]): Edit =>
        (now) =>
          setMember(now, path, value),
    );
    return inTurn([...inlined, dropSetting(name)])(text, graph);
  };
}
