// Decides how each value of a picture is drawn.
import { isNumbers, member } from "../graph/json";
import type { Graph } from "../graph/model";
import { drawnAs } from "../session/cast";
import { findArray, type Value } from "../session/protocol";
import type { State } from "../session/store";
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
  /** Changes when other things are shown, rather than the same things differently. */
  subject: string;
}

const COLOURS = {
  hair: [0.5, 0.31, 0.17],
  skin: [0.64, 0.6, 0.57],
  collider: [0.42, 0.56, 0.68],
  roots: [0.98, 0.76, 0.3],
  particles: [0.55, 0.9, 1],
};

type Inputs = Pick<State, "shown" | "graph" | "layers" | "colourBy" | "scene">;

/** A colour that the graph gives its previews. */
function graphColour(graph: Graph, name: string): Colour | undefined {
  const written = [...graph.nodes.values()].map(({ json }) => member(member(json, "params"), name));
  return written.find((value) => isNumbers(value, 3));
}

/** Paints the items by an attribute, on one scale. */
function painted(items: Item[], name: string, title = name): Item[] {
  const attributes = items.map(({ value }) =>
    value.arrays.find((array) => array.name === name && canPaint(array)),
  );
  const found = legendOf(attributes.filter((each) => each !== undefined));
  const legend = found && { ...found, name: title };
  return items.map((item, index) => ({
    ...item,
    painting: { attribute: attributes[index], legend },
  }));
}

function subjectItem(graph: Graph, value: Value): Item[] {
  const hair = graphColour(graph, "hair_color") ?? COLOURS.hair;
  const skin = graphColour(graph, "mesh_color") ?? COLOURS.skin;
  switch (drawnAs(graph, value.type)) {
    case "curves":
      return findArray(value, "load", "curve")
        ? loadItems(value)
        : [{ style: "hair", value, colour: hair, tipColour: graphColour(graph, "tip_color") }];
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
  return painted(items, "load", `${value.output} load`);
}

function overlayItems({ layers, scene, shown }: Inputs, valuesOf: (name?: string) => Value[]) {
  const { hair, contacts, bonds } = shown?.cast.solver ?? {};
  const guides = (style: Item["style"]): Item[] =>
    valuesOf(hair).map((value) => ({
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
    ...(layers.has("contacts") ? valuesOf(contacts).flatMap(loadItems) : []),
    ...(layers.has("bonds") ? valuesOf(bonds).flatMap(loadItems) : []),
  ];
}

export function planOf(inputs: Inputs): Plan {
  const { shown, graph, layers, colourBy } = inputs;
  if (!shown) return { items: [], legends: [], subject: "" };
  const { values } = shown.picture;
  const valuesOf = (name?: string) => values.filter(({ output }) => output === name);
  const itemsOf = (list: Value[]) => list.flatMap((value) => subjectItem(graph, value));

  const subjects = shown.cast.subjects.flatMap(valuesOf);
  // What a value refers to follows it. A mesh that is shown on purpose takes the skin's place.
  const hasMesh = subjects.some(({ type }) => drawnAs(graph, type) === "mesh");
  const carried = subjects.flatMap((value) => values[values.indexOf(value) + 1] ?? []);
  const skins = carried.filter(({ output }) => output.endsWith("/mesh")).slice(0, 1);
  const main = itemsOf(layers.has("skin") && !hasMesh ? [...subjects, ...skins] : subjects);
  const colliders = itemsOf(layers.has("colliders") ? shown.cast.colliders.flatMap(valuesOf) : []);
  const items = [
    ...(colourBy ? painted(main, colourBy) : main).map((item) => ({ ...item, framed: true })),
    ...colliders
      .filter((collider) => !main.some(({ value }) => coincide(value, collider.value)))
      .map((item) => ({ ...item, colour: COLOURS.collider })),
    ...overlayItems(inputs, valuesOf),
  ];
  const legends = new Map(
    items.flatMap(({ painting }) => painting?.legend ?? []).map((l) => [l.name, l]),
  );
  return { items, legends: [...legends.values()], subject: shown.cast.subjects.join() };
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
  const looks = ({ items, subject }: Plan) =>
    JSON.stringify([
      subject,
      items.map((item) => ({ ...item, value: item.value.total, painting: 0 })),
    ]);
  const [first, second] = [arrays(a), arrays(b)];
  return (
    looks(a) === looks(b) &&
    first.length === second.length &&
    first.every((array, index) => array === second[index])
  );
}
