// The brushes, and their settings, which belong to the page and not to the graph.
import { ArrowUpFromLine, Blend, Brush, Eraser, Hand, LassoSelect, Magnet } from "lucide-react";
import { Paintbrush, PaintBucket, PenLine, Ruler, Scissors, Shrink, Snowflake } from "lucide-react";
import { Split, Sprout, Trash2, Waves, type LucideIcon } from "lucide-react";
import { create } from "zustand";
import type { JsonObject } from "../graph/json";

export const FALLOFFS = ["smooth", "linear", "sharp", "constant"];
export const MIRRORS = ["none", "x", "y", "z"];

/** By the names that a stroke gives them. Lengths are in centimetres, and the radius in pixels. */
export interface Settings {
  radius: number;
  strength: number;
  falloff: string;
  mirror: string;
  front_only: boolean;
  projected: boolean;
  keep_length: boolean;
  collide: boolean;
  distance: number;
  interpolate: boolean;
  length: number;
  spacing: number;
  within: string;
  value: number;
  colour: string;
}

export type Option = Exclude<keyof Settings, "colour">;

export interface Tool {
  name: string;
  icon: LucideIcon;
  /** What it does, and with Ctrl. */
  help: string;
  /** Its points lie on the skin, or else among the strands. */
  onSkin: boolean;
  options: Option[];
}

const AIMED: Option[] = ["radius", "mirror", "front_only"];
const SOFT: Option[] = ["radius", "strength", "falloff", "mirror", "front_only"];
const CLEAR: Option[] = ["collide", "distance"];
const MARKING: Option[] = [...AIMED, "projected"];
const TURNING: Option[] = [...SOFT, "projected", ...CLEAR];
const MOVING: Option[] = [...SOFT, "projected", "keep_length", ...CLEAR];
const PLANTING: Option[] = [...AIMED, "spacing", "length", "interpolate", "within", ...CLEAR];

function skinTool(name: string, icon: LucideIcon, options: Option[], help: string): Tool {
  return { name, icon, help, options, onSkin: true };
}

function hairTool(name: string, icon: LucideIcon, options: Option[], help: string): Tool {
  return { name, icon, help, options, onSkin: false };
}

export const TOOLS: Record<string, Tool[] | undefined> = {
  sculpt: [
    skinTool("plant", Sprout, PLANTING, "Adds strands"),
    skinTool("draw", PenLine, ["mirror", ...CLEAR], "Draws one strand, from the skin"),
    hairTool("comb", Brush, MOVING, "Drags what it passes"),
    hairTool("grab", Hand, MOVING, "Moves what it starts on"),
    hairTool("lengthen", Ruler, TURNING, "Grows strands; Ctrl shortens"),
    hairTool("cut", Scissors, MARKING, "Ends strands at its rim"),
    hairTool("smooth", Waves, TURNING, "Evens out kinks and strays"),
    hairTool("puff", ArrowUpFromLine, TURNING, "Lifts from the skin; Ctrl flattens"),
    hairTool("pinch", Shrink, MOVING, "Gathers into a lock; Ctrl spreads"),
    skinTool("part", Split, [...SOFT, ...CLEAR], "Parts the hair along a line on the skin"),
    hairTool("delete", Trash2, MARKING, "Removes strands"),
    hairTool("select", LassoSelect, MARKING, "Limits the brushes to these strands; Ctrl deselects"),
    hairTool("freeze", Snowflake, MARKING, "Protects strands; Ctrl thaws"),
  ],
  paint: [
    skinTool("paint", Paintbrush, ["value", ...SOFT], "Lays the value on; Ctrl erases"),
    skinTool("erase", Eraser, SOFT, "Uncovers what is under the paint"),
    skinTool("smooth", Blend, SOFT, "Blurs the paint"),
    skinTool("fill", PaintBucket, ["value", "strength"], "Covers the whole mesh; Ctrl clears it"),
  ],
};

export const PULL = hairTool("pull", Magnet, ["radius"], "Holds live hair until you let go");

export const useSettings = create<Settings>(() => ({
  radius: 40,
  strength: 1,
  falloff: "smooth",
  mirror: "none",
  front_only: false,
  projected: true,
  keep_length: true,
  collide: true,
  distance: 0.4,
  interpolate: true,
  length: 10,
  spacing: 1.5,
  within: "",
  value: 1,
  colour: "#c0602a",
}));

export const LENGTHS: readonly Option[] = ["distance", "length", "spacing"];

function linearColour(hex: string): number[] {
  return [1, 3, 5].map((at) => {
    const encoded = parseInt(hex.slice(at, at + 2), 16) / 255;
    return encoded <= 0.04045 ? encoded / 12.92 : ((encoded + 0.055) / 1.055) ** 2.4;
  });
}

/** The members of a stroke that the tool's options give, but for the radius. */
export function settingsOf(tool: Tool, unitsPerCm: number, isColour: boolean): JsonObject {
  const settings = useSettings.getState();
  const valueOf = (name: Option) =>
    name === "value" && isColour
      ? linearColour(settings.colour)
      : LENGTHS.includes(name)
        ? Number(settings[name]) * unitsPerCm
        : settings[name];
  const options = tool.options.filter((name) => name !== "radius");
  return { brush: tool.name, ...Object.fromEntries(options.map((name) => [name, valueOf(name)])) };
}
