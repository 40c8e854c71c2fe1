// Colour by attribute, by the rules of the `preview` operator. shaders/paint.glsl applies them.
import { Vector2, Vector3 } from "three";
import type { Attribute, Value } from "../session/protocol";
import { Table } from "./table";

export const RAMP = ["#3b4cc0", "#2ba6de", "#5fd38d", "#f5d742", "#f08a2c", "#dc2f3a"];

const MODES = { none: 0, scalar: 1, length: 2, category: 3, colour: 4, dye: 5 };
const DOMAINS = new Map(Object.entries({ point: 0, curve: 1, face: 1, corner: 2 }));
const COLOUR_NAMES = ["color", "Cd", "displayColor", "groom_color"];

export interface Legend {
  name: string;
  low: number;
  high: number;
}

export function canPaint({ domain, components }: Omit<Attribute, "count" | "data">): boolean {
  return DOMAINS.has(domain) && components <= 4;
}

function modeOf({ name, components, data }: Attribute): number {
  if (components === 2 || (components > 2 && COLOUR_NAMES.includes(name))) return MODES.colour;
  if (components > 2) return MODES.length;
  return data instanceof Float32Array || data instanceof Float64Array
    ? MODES.scalar
    : MODES.category;
}

/** The span of an attribute over the whole values; undefined if it does not go on the ramp. */
export function legendOf(painted: [Value, Attribute][], title: string): Legend | undefined {
  const ranges = painted
    .filter(([, attribute]) => [MODES.scalar, MODES.length].includes(modeOf(attribute)))
    .flatMap(
      ([{ available }, { name, domain }]) =>
        available.find((each) => each.name === name && each.domain === domain)?.range ?? [],
    );
  return ranges.length
    ? { name: title, low: Math.min(...ranges), high: Math.max(...ranges) }
    : undefined;
}

export interface Painting {
  attribute: Attribute | undefined;
  legend: Legend | undefined;
  /** It is the thing's own colour rather than data, so it keeps its highlights. */
  isDye?: boolean;
}

function channels(hex: string): Vector3 {
  const channel = (at: number) => parseInt(hex.slice(at, at + 2), 16) / 255;
  return new Vector3(channel(1), channel(3), channel(5));
}

export class Paint {
  readonly uniforms = {
    paintTable: new Table(),
    paintMode: { value: MODES.none },
    paintDomain: { value: 0 },
    paintRange: { value: new Vector2() },
    paintRamp: { value: RAMP.map(channels) },
  };

  load(painting: Painting | undefined): void {
    const { attribute, legend, isDye } = painting ?? {};
    const { paintTable, paintMode, paintDomain, paintRange } = this.uniforms;
    paintTable.load(attribute?.data, attribute?.components);
    paintMode.value = isDye ? MODES.dye : attribute ? modeOf(attribute) : MODES.none;
    paintDomain.value = DOMAINS.get(attribute?.domain ?? "") ?? 0;
    paintRange.value.set(legend?.low ?? 0, legend?.high ?? 1);
  }
}
