// The settings of the tool in hand.
import { UNITS_PER_CM } from "../graph/params";
import { NumberField } from "../params/NumberField";
import { clamp } from "../session/controls";
import type { Value } from "../session/protocol";
import { useStore, type Brushed } from "../session/store";
import { Stroke } from "./stroke";
import { FALLOFFS, LENGTHS, MIRRORS, useSettings, type Option, type Tool } from "./tools";

const LABELS: Record<Option, [label: string, help: string]> = {
  radius: ["Radius", "In pixels ([ and ])"],
  strength: ["Strength", "Times a pen's pressure ({ and })"],
  falloff: ["Falloff", "From the centre to the rim (C)"],
  mirror: ["Mirror", "Across the middle of the mesh (X)"],
  front_only: ["Front only", "Leaves alone what is behind the mesh"],
  projected: ["Through", "Reaches all that is under the cursor, however deep. Off, it is a ball."],
  keep_length: ["Keep length", "Off, strands stretch"],
  collide: ["Collide", "Keeps strands out of the mesh"],
  distance: ["Distance", "How far strands stay from the mesh"],
  interpolate: ["Like neighbours", "Shapes new strands like those around them"],
  length: ["Length", "Of a strand that has no neighbours"],
  spacing: ["Spacing", "The least distance between roots"],
  within: ["Within", "Plants only where this map is above a half"],
  value: ["Value", "What is painted"],
};

const RANGES: Partial<Record<Option, [number, number]>> = {
  radius: [2, 600],
  strength: [0, 1],
  distance: [0, 1e6],
  length: [1e-3, 1e6],
  spacing: [1e-3, 1e6],
};

/** The strokes without points that a tool offers: see docs/brushes.md. */
const ACTIONS: Record<string, [label: string, invert: boolean][] | undefined> = {
  select: [
    ["Select all", false],
    ["Select none", true],
  ],
  freeze: [["Thaw all", true]],
  delete: [["Delete selected", false]],
};

export function setNumber(name: Option, value: number): void {
  useSettings.setState({ [name]: clamp(value, RANGES[name] ?? [-1e9, 1e9]) });
}

function mapsOn(skin: Value | undefined): string[] {
  const maps = skin?.available.filter(({ domain, components }) => domain && components === 1);
  return (maps ?? []).map(({ name }) => name).filter((name) => !name.startsWith("joint:"));
}

interface Props {
  tool: Tool;
  brushed: Brushed | undefined;
  skin: Value | undefined;
}

function Field({ name, brushed, skin }: Omit<Props, "tool"> & { name: Option }) {
  const key = name === "value" && brushed?.kind === "color" ? "colour" : name;
  const value = useSettings((settings) => settings[key]);
  const units = useStore((state) => state.scene.units);
  const [text, title] = LABELS[name];
  const label = `Brush ${text.toLowerCase()}`;
  const change = (next: string | boolean) => useSettings.setState({ [key]: next });
  if (typeof value === "boolean") {
    return (
      <button className="chip" title={title} aria-pressed={value} onClick={() => change(!value)}>
        {text}
      </button>
    );
  }
  const factor = LENGTHS.includes(name) ? (UNITS_PER_CM[units] ?? 1) : 1;
  const maps = [...new Set(["", ...mapsOn(skin), String(value)])];
  const choices = name === "falloff" ? FALLOFFS : name === "mirror" ? MIRRORS : maps;
  return (
    <label title={title}>
      {text}
      {typeof value === "number" ? (
        <NumberField
          label={label}
          value={value * factor}
          whole={name === "radius" || (name === "value" && brushed?.kind === "region")}
          span={name === "strength" ? [0, 1] : undefined}
          scale={name === "radius" ? 100 : Math.max(value, 1) * factor}
          onChange={(next) => setNumber(name, next / factor)}
        />
      ) : key === "colour" ? (
        <input
          type="color"
          aria-label={label}
          value={value}
          onChange={({ target }) => change(target.value)}
        />
      ) : (
        <select aria-label={label} value={value} onChange={({ target }) => change(target.value)}>
          {choices.map((choice) => (
            <option key={choice} value={choice}>
              {choice || "anywhere"}
            </option>
          ))}
        </select>
      )}
    </label>
  );
}

export function Options({ tool, brushed, skin }: Props) {
  const act = (invert: boolean) =>
    brushed && new Stroke(brushed.node, { brush: tool.name, invert }).end("ended");
  return (
    <div className="options" role="group" aria-label="Brush settings">
      <strong title={tool.help}>{tool.name}</strong>
      {tool.options.map((name) => (
        <Field key={name} {...{ name, brushed, skin }} />
      ))}
      {ACTIONS[tool.name]?.map(([label, invert]) => (
        <button key={label} onClick={() => act(invert)}>
          {label}
        </button>
      ))}
    </div>
  );
}
