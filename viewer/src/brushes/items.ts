// How the node under the brushes is drawn: its guides through the hair, or its map on the skin.
import type { Matrix4 } from "three";
import { drawnAs, movesTo } from "../session/cast";
import { findArray, type Attribute, type Value } from "../session/protocol";
import type { State } from "../session/store";
import { matrixOf } from "../viewport/moves";
import type { Colour, Item } from "../viewport/plan";
import { tableName } from "./target";

type Inputs = Pick<State, "shown" | "graph" | "scene" | "viewed" | "overrides">;

const GUIDES = [1, 0.85, 0.45];
/** Linear, as an attribute is. */
const MARKS = { plain: [0.3, 0.13, 0.04], selected: [1, 0.8, 0.1], frozen: [0.1, 0.45, 1] };

/** Its `matrix` leads into the picture, and is undefined if that is not known. */
export function partsOf(inputs: Inputs) {
  const { picture, cast } = inputs.shown ?? {};
  const node = cast?.brushed?.node;
  const valueOf = (name: string) => picture?.values.find(({ output }) => output === name);
  const own = valueOf(node ?? "");
  if (!picture || node === undefined || !own) return undefined;
  const kind = drawnAs(inputs.graph, own.type);
  const moves = movesTo({ whole: inputs.graph, viewed: inputs.viewed }, node);
  const matrix: Matrix4 | undefined = moves && matrixOf(moves, inputs, picture);
  return {
    matrix: matrix?.determinant() ? matrix : undefined,
    skin: kind === "mesh" ? own : valueOf(`${node}/mesh`),
    hair: kind === "curves" ? own : undefined,
  };
}

function marksOf(hair: Value): Attribute | undefined {
  const [selected, frozen] = ["selected", "frozen"].map((name) => findArray(hair, name, "curve"));
  const count = (selected ?? frozen)?.count ?? 0;
  const data = new Float32Array(3 * count);
  for (let at = 0; at < count; at++) {
    const mark = frozen?.data[at] ? "frozen" : selected?.data[at] ? "selected" : "plain";
    data.set(MARKS[mark], 3 * at);
  }
  return count ? { domain: "curve", name: "color", components: 3, count, data } : undefined;
}

/** An amount's scale stays at 0 to 1 for as long as it can, so a stroke does not recolour the rest. */
function mapItem(skin: Value, map: string, kind: string | undefined): Partial<Item> {
  const [grids, texels] = ["grids", "texels"].map((each) => findArray(skin, tableName(map, each)));
  const [low = 0, high = 1] =
    skin.available.find(({ name }) => name === tableName(map, "texels"))?.range ?? [];
  const legend = { name: map, low: Math.min(low, 0), high: Math.max(high, 1) };
  const painting = { attribute: undefined, legend: kind === "amount" ? legend : undefined };
  return grids && texels ? { style: "map", map: { name: map, kind }, painting } : {};
}

/** `isSameSkin` says which of the items on show the painted skin takes the place of. */
export function withBrushed(
  inputs: Inputs & Pick<State, "layers">,
  items: Item[],
  { skinColour, isSameSkin }: { skinColour: Colour; isSameSkin: (a: Value, b: Value) => boolean },
): Item[] {
  const { matrix, skin, hair } = partsOf(inputs) ?? {};
  const { map, kind } = inputs.shown?.cast.brushed ?? {};
  if (!matrix) return items;
  const plain = skin && ({ style: "surface", value: skin, matrix, colour: skinColour } as const);
  if (map !== undefined && plain) {
    const isReplaced = ({ style, value }: Item) =>
      style === "surface" && isSameSkin(value, plain.value);
    const others = items.filter((item) => !isReplaced(item));
    return [{ ...plain, ...mapItem(plain.value, map, kind), framed: true }, ...others];
  }
  if (!hair) return items;
  const attribute = marksOf(hair);
  const marked = attribute && { painting: { attribute, legend: undefined } };
  if (items.some(({ value }) => value === hair)) {
    return items.map((item) => (item.value === hair ? { ...item, ...marked } : item));
  }
  const guides = { style: "lines", value: hair, matrix, colour: GUIDES, ...marked } as const;
  if (items.length === 0 && plain) return [{ ...plain, framed: true }, guides];
  return inputs.layers.has("guides") ? [...items, guides] : items;
}
