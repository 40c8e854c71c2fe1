// Decides how each value of a picture is drawn.
import { Vector3 } from "three";
import { isNumbers } from "../graph/json";
import { upstream, type Graph, type GraphNode } from "../graph/model";
import { effectiveValue, tidy, UNITS_PER_CM } from "../graph/params";
import { drawnAs, isForce } from "../session/cast";
import { findArray, type Attribute, type Value } from "../session/protocol";
import type { State } from "../session/store";
import { boundsOf } from "./camera";
import { flowOf } from "./forces";
import { canPaint, legendOf, type Legend, type Painting } from "./paint";

/** sRGB, from 0 to 1. */
export type Colour = number[];

export interface Item {
  style: "hair" | "lines" | "surface" | "dots" | "arrows";
  value: Value;
  colour: Colour;
  tipColour?: Colour;
  painting?: Painting;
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
type Palette = Record<"hair" | "skin", Colour> & { tip: Colour | undefined };

/** The preview that is on show, or else the first that shows the node, or else the first of all. */
function previewOf(graph: Graph, viewed: string | undefined): GraphNode | undefined {
  const previews = [...graph.nodes.values()].filter(({ op }) =>
    op?.params.some(({ name }) => name === "hair_color"),
  );
  const shows = ({ name }: GraphNode) =>
    upstream(graph, [name]).some((node) => node.name === viewed);
  return previews.find(shows) ?? previews[0];
}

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

function subjectItem(graph: Graph, value: Value, { hair, tip, skin }: Palette): Item[] {
  switch (drawnAs(graph, value.type)) {
    case "curves":
      return findArray(value, "load", "curve")
        ? loadItems(value)
        : [{ style: "hair", value, colour: hair, tipColour: tip }];
    case "mesh":
      return [
        { style: findArray(value, "vertices")?.count ? "surface" : "dots", value, colour: skin },
      ];
    case "roots":
      return [{ style: "dots", value, colour: COLOURS.roots }];
    default:
      return [];
  }
}

/** Bonds and contacts: lines between two dots, coloured by their load. */
function loadItems(value: Value): Item[] {
  const styles = ["lines", "dots"] as const;
  const items = styles.map((style) => ({ style, value, colour: COLOURS.particles }));
  const count = findArray(value, "load")?.count ?? 0;
  const share = count < value.total ? `${count} of ${value.total}` : String(value.total);
  return painted(items, "load", `${value.output} load (${share})`);
}

function overlayItems({ layers, scene, shown }: Inputs, valuesOf: (name?: string) => Value[]) {
  const solvers = shown?.cast.solvers ?? [];
  const all = (part: "hair" | "contacts" | "bonds") =>
    [...new Set(solvers.map((solver) => solver[part]))].flatMap((name) => valuesOf(name));
  const guides = (style: Item["style"]): Item[] =>
    all("hair").map((value) => ({
      style,
      value,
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

/** What the overlays that are on leave out. */
function overlayRemarks({ layers, shown }: Inputs): string[] {
  const marks = (["contacts", "bonds"] as const).filter((layer) => layers.has(layer));
  return (shown?.cast.solvers ?? []).flatMap((solver) =>
    marks.flatMap((layer) => {
      if (solver.leftBehind) return `view ${solver.leftBehind} itself for its ${layer}`;
      const value = shown?.picture.values.find(({ output }) => output === solver[layer]);
      return value?.total === 0 ? `${solver.hair} has no ${layer}` : [];
    }),
  );
}

function forcePlan(inputs: Inputs, around: Value[]): Pick<Plan, "items" | "remarks"> {
  const { graph, viewed, scene, shown } = inputs;
  if (!isForce(graph, viewed)) return { items: [], remarks: [] };
  const frame = shown?.picture.frame ?? scene.frames[0];
  const [direction, speed] = ["direction", "speed"].map((name) =>
    effectiveValue(graph.nodes.get(viewed ?? ""), name, { ...inputs, frame }),
  );
  if (typeof speed !== "number") return { items: [], remarks: ["this force cannot be drawn"] };
  const value =
    speed > 0 ? flowOf(direction, around, 20 * (UNITS_PER_CM[scene.units] ?? 1)) : undefined;
  return {
    items: value ? [{ style: "lines", value, colour: COLOURS.force, framed: true }] : [],
    remarks: [`mean flow ${value ? tidy(speed, 4) : 0} ${scene.units}/s; gusts are not drawn`],
  };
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
  const colliders = itemsOf(
    layers.has("colliders") ? (shown?.cast.colliders.flatMap(valuesOf) ?? []) : [],
  );
  const force = forcePlan(inputs, subjects);
  const items = [
    ...(colourBy ? painted(main, colourBy) : main).map((item) => ({ ...item, framed: true })),
    ...colliders
      .filter((collider) => !main.some(({ value }) => coincide(value, collider.value)))
      .map((item) => ({ ...item, colour: COLOURS.collider })),
    ...overlayItems(inputs, valuesOf),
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
function coincide(a: Value, b: Value): boolean {
  const [first, second] = [findArray(a, "P")?.data, findArray(b, "P")?.data];
  if (!first || first.length !== second?.length) return false;
  return [0, 1, 2, first.length >> 1, first.length - 1].every((at) => first[at] === second[at]);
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
