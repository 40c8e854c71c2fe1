// Decides how each value of a picture is drawn.
import { Matrix4, Vector3 } from "three";
import { withBrushed } from "../brushes/items";
import { isNumbers } from "../graph/json";
import type { Graph } from "../graph/model";
import { effectiveValue } from "../graph/params";
import { drawnAs } from "../session/cast";
import { previewOf, showsOwnColours } from "../session/look";
import { findArray, type Attribute, type Value } from "../session/protocol";
import type { Move, State } from "../session/store";
import { boundsOf } from "./camera";
import { hasCoats } from "./coats";
import { arrowsOf, STRENGTH } from "./forces";
import { matrixOf } from "./moves";
import { canPaint, legendOf, type Legend, type Painting } from "./paint";

/** sRGB, from 0 to 1. */
export type Colour = number[];

export interface Item {
  style: "hair" | "lines" | "surface" | "dots" | "arrows" | "map";
  value: Value;
  /** From the value's space to where it is drawn. */
  matrix?: Matrix4;
  colour: Colour;
  tipColour?: Colour;
  painting?: Painting;
  /** The painted map that a "map" shows. */
  map?: { name: string; kind: string | undefined };
  /** Arrows reach as far as their point moves in this time. */
  seconds?: number;
  /** The camera frames these. */
  framed?: boolean;
}

export interface Plan {
  items: Item[];
  legends: Legend[];
  /** What else there is to say of the picture. */
  remarks: string[];
  /** Changes when other things are shown, rather than the same things differently. */
  subject: string;
}

const COLOURS = {
  hair: [0.5, 0.31, 0.17],
  skin: [0.64, 0.6, 0.57],
  collider: [0.42, 0.56, 0.68],
  roots: [0.98, 0.76, 0.3],
  force: [0.72, 0.52, 1],
  particles: [0.55, 0.9, 1],
};

type Inputs = Pick<
  State,
  "shown" | "graph" | "layers" | "colourBy" | "scene" | "viewed" | "overrides"
>;
type Placed = Pick<Item, "value" | "matrix">;
type Palette = Record<"hair" | "skin", Colour> & { tip: Colour | undefined };

function paletteOf(inputs: Inputs, frame: number): Palette {
  const preview = previewOf(inputs.graph, inputs.viewed);
  const [hair, tip, skin] = ["hair_color", "tip_color", "mesh_color"].map((name) => {
    const colour = effectiveValue(preview, name, { ...inputs, frame });
    return isNumbers(colour, 3) ? colour : undefined;
  });
  return { hair: hair ?? COLOURS.hair, tip, skin: skin ?? COLOURS.skin };
}

/** Paints the items by an attribute, on one scale. */
function painted(items: Item[], name: string, title = name): Item[] {
  const attributes = items.map(({ value }) =>
    value.arrays.find((array) => array.name === name && canPaint(array)),
  );
  const pairs = items.flatMap(({ value }, at): [Value, Attribute][] =>
    attributes[at] ? [[value, attributes[at]]] : [],
  );
  const legend = legendOf(pairs, title);
  return items.map((item, index) => ({
    ...item,
    painting: { attribute: attributes[index], legend },
  }));
}

/** Unless it is painted already, or has materials, an item shows its own `color`. */
function dyed(item: Item): Item {
  const { value, painting } = item;
  const attribute = value.arrays.find(
    (array) => array.name === "color" && array.components > 2 && canPaint(array),
  );
  return attribute && !painting?.attribute && !hasCoats(value)
    ? { ...item, painting: { attribute, legend: undefined, isDye: true } }
    : item;
}

function meshStyle(value: Value): Item["style"] {
  return findArray(value, "vertices")?.count ? "surface" : "dots";
}

function subjectItem(graph: Graph, value: Value, { hair, tip, skin }: Palette): Item[] {
  switch (drawnAs(graph, value.type)) {
    case "curves":
      return findArray(value, "load", "curve")
        ? loadItems({ value })
        : [{ style: "hair", value, colour: hair, tipColour: tip }];
    case "mesh":
      return [{ style: meshStyle(value), value, colour: skin }];
    case "roots":
      return [{ style: "dots", value, colour: COLOURS.roots }];
    default:
      return [];
  }
}

/** Bonds and contacts: lines between two dots, coloured by their load. */
function loadItems({ value, matrix }: Placed): Item[] {
  const styles = ["lines", "dots"] as const;
  const items = styles.map((style) => ({ style, value, matrix, colour: COLOURS.particles }));
  const count = findArray(value, "load")?.count ?? 0;
  const share = count < value.total ? `${count} of ${value.total}` : String(value.total);
  return painted(items, "load", `${value.output} load (${share})`);
}

/** An output's value, if the picture has it, and where the moves take it. */
function placed(inputs: Inputs, name: string | undefined, moves: Move[]): Placed[] {
  const picture = inputs.shown?.picture;
  const value = picture?.values.find(({ output }) => output === name);
  return picture && value ? [{ value, matrix: matrixOf(moves, inputs, picture) }] : [];
}

function overlayItems(inputs: Inputs): Item[] {
  const { layers, scene, shown } = inputs;
  const all = (part: "hair" | "contacts" | "bonds") =>
    (shown?.cast.solvers ?? []).flatMap((solver) => placed(inputs, solver[part], solver.moves));
  const guides = (style: Item["style"]): Item[] =>
    all("hair").map((hair) => ({
      ...hair,
      style,
      colour: COLOURS.particles,
      seconds: 2 / scene.fps,
    }));
  return [
    ...(layers.has("particles") ? guides("dots") : []),
    ...(layers.has("strain") ? painted(guides("lines"), "strain") : []),
    ...(layers.has("velocities")
      ? painted(guides("arrows"), "velocity", `velocity, ${scene.units}/s`)
      : []),
    ...(layers.has("contacts") ? all("contacts").flatMap(loadItems) : []),
    ...(layers.has("bonds") ? all("bonds").flatMap(loadItems) : []),
  ];
}

/** Why an overlay that is on shows nothing. */
function overlayRemarks({ layers, shown }: Inputs): string[] {
  const marks = (["contacts", "bonds"] as const).filter((layer) => layers.has(layer));
  const remarks = (shown?.cast.solvers ?? []).flatMap((solver) =>
    marks.flatMap((layer) => {
      const value = shown?.picture.values.find(({ output }) => output === solver[layer]);
      return value?.total === 0 ? `${solver.hair} has no ${layer}` : [];
    }),
  );
  return [...new Set(remarks)];
}

function forcePlan({ scene, shown }: Inputs): Pick<Plan, "items" | "remarks"> {
  const field = shown?.picture.fields.find(({ output }) => output === shown.cast.force);
  if (!field) return { items: [], remarks: [] };
  const parts = [
    ["air_velocity", `air speed, ${scene.units}/s`],
    ["acceleration", `acceleration, ${scene.units}/s²`],
  ] as const;
  const items = parts.flatMap(([part, title]) => {
    const value = arrowsOf(field, part);
    const look = { style: "lines", colour: COLOURS.force, framed: true } as const;
    return value ? painted([{ ...look, value }], STRENGTH, title) : [];
  });
  return { items, remarks: items.length ? [] : ["it does nothing to still hair here"] };
}

/** Those that are not on show already, as a skin or a subject. */
function colliderItems(inputs: Inputs, main: Item[]): Item[] {
  const colliders = inputs.layers.has("colliders") ? (inputs.shown?.cast.colliders ?? []) : [];
  return colliders
    .flatMap(({ mesh, moves }) => placed(inputs, mesh, moves))
    .filter(({ value, matrix }) => !main.some((item) => coincide(item.value, value, matrix)))
    .map((mesh) => ({ ...mesh, style: meshStyle(mesh.value), colour: COLOURS.collider }));
}

/** Each groom's skin once. A mesh that is on show in the same place, such as a smoothed one, stands for it. */
function skinsOf(graph: Graph, subjects: Value[], values: Value[]): Value[] {
  const meshes = subjects.filter(({ type }) => drawnAs(graph, type) === "mesh");
  return values
    .filter(({ output }) => subjects.some((subject) => output === `${subject.output}/mesh`))
    .filter((skin, at, all) => !all.slice(0, at).some((other) => coincide(skin, other)))
    .filter((skin) => !meshes.some((mesh) => fillSameBox(skin, mesh)));
}

export function planOf(inputs: Inputs): Plan {
  const { shown, graph, layers, colourBy, viewed } = inputs;
  const { values = [], frame = 0 } = shown?.picture ?? {};
  const valuesOf = (name?: string) => values.filter(({ output }) => output === name);
  const palette = paletteOf(inputs, frame);
  const itemsOf = (list: Value[]) => list.flatMap((value) => subjectItem(graph, value, palette));

  const subjects = shown?.cast.subjects.flatMap(valuesOf) ?? [];
  const skins = layers.has("skin") ? skinsOf(graph, subjects, values) : [];
  const main = itemsOf([...subjects, ...skins]);
  const force = forcePlan(inputs);
  const inspected = colourBy ? painted(main, colourBy) : main;
  const coloured = showsOwnColours(inputs) ? inspected.map(dyed) : inspected;
  const framed = coloured.map((item) => ({ ...item, framed: true }));
  const items = [
    ...withBrushed(inputs, framed, { skinColour: palette.skin, isSameSkin: fillSameBox }),
    ...colliderItems(inputs, main),
    ...overlayItems(inputs),
    ...force.items,
  ];
  const legends = new Map(
    items.flatMap(({ painting }) => painting?.legend ?? []).map((l) => [l.name, l]),
  );
  return {
    items,
    legends: [...legends.values()],
    remarks: [...force.remarks, ...overlayRemarks(inputs)],
    subject: shown?.cast.subjects.join() ?? viewed ?? "",
  };
}

function fillSameBox(a: Value, b: Value): boolean {
  const [first, second] = [boundsOf(a), boundsOf(b)];
  const apart = first.min.distanceTo(second.min) + first.max.distanceTo(second.max);
  return apart < 0.2 * first.getSize(new Vector3()).length();
}

/** Whether two meshes are in all likelihood one, as when the skin is also wired as a collider. */
function coincide(a: Value, b: Value, movingB = new Matrix4()): boolean {
  const [first, second] = [findArray(a, "P"), findArray(b, "P")];
  if (!first || first.count !== second?.count) return false;
  return [0, first.count >> 1, first.count - 1].every((at) => {
    const point = new Vector3().fromArray(first.data, 3 * at);
    const other = new Vector3().fromArray(second.data, 3 * at).applyMatrix4(movingB);
    return point.distanceTo(other) <= 1e-5 * point.length();
  });
}

export function samePlan(a: Plan, b: Plan): boolean {
  const arrays = ({ items }: Plan) =>
    items.flatMap(({ value, painting }) => [...value.arrays, painting?.attribute]);
  const looks = ({ items, subject, legends, remarks }: Plan) =>
    JSON.stringify([
      subject,
      legends,
      remarks,
      items.map((item) => ({ ...item, value: item.value.total, painting: 0 })),
    ]);
  const [first, second] = [arrays(a), arrays(b)];
  return (
    looks(a) === looks(b) &&
    first.length === second.length &&
    first.every((array, index) => array === second[index])
  );
}
