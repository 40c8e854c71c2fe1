import { Scan } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { castOf } from "../session/cast";
import { toggleLayer } from "../session/controls";
import { OVERLAYS, set, useStore, type Layer } from "../session/store";
import { IconButton } from "../shell/IconButton";
import { colourNames } from "./attributes";

const DENSITIES = [1, 0.5, 0.25, 0.1, 0.03, 0.01];

const HELP: Partial<Record<Layer, string>> = {
  skin: "The mesh that the hair grows on",
  colliders: "The collision meshes upstream",
  grid: "The ground plane",
  handles: "Drag the selected node's positions and directions",
  particles: "The points that the solver moves",
  strain: "The simulated strands, coloured by their stretch",
  velocities: "How far each simulated point moves in two frames",
  contacts: "Contacts with meshes and between strands, coloured by load",
  bonds: "Cohesion bonds and ties, coloured by load",
};

function LayerButton({ layer, disabled }: { layer: Layer; disabled?: boolean }) {
  const on = useStore((state) => state.layers.has(layer));
  return (
    <button
      className="chip"
      aria-pressed={on}
      disabled={disabled}
      title={disabled ? "Needs a simulation at or above the viewed node" : HELP[layer]}
      onClick={() => toggleLayer(layer)}
    >
      {layer}
    </button>
  );
}

export function ViewportBar({ onFrameAll }: { onFrameAll: () => void }) {
  const density = useStore((state) => state.density);
  const colourBy = useStore((state) => state.colourBy);
  const names = useStore(useShallow(colourNames));
  const [whole, viewed, usable] = useStore(
    useShallow((s) => [s.whole, s.viewed, s.usable] as const),
  );
  const { solvers } = castOf({ whole, viewed, usable });
  return (
    <div className="bar">
      <IconButton icon={Scan} label="Frame all" shortcut="F" onClick={onFrameAll} />
      <label title="The share of the strands that is drawn. Auto draws as many as the graphics card can.">
        Density
        <select
          aria-label="Display density"
          value={density}
          onChange={({ target }) => set({ density: Number(target.value) || "auto" })}
        >
          <option value="auto">Auto</option>
          {DENSITIES.map((share) => (
            <option key={share} value={share}>
              {share * 100}%
            </option>
          ))}
        </select>
      </label>
      <label>
        Colour
        <select
          aria-label="Colour by"
          value={colourBy}
          onChange={({ target }) => set({ colourBy: target.value })}
        >
          <option value="">Shaded</option>
          {[...new Set([...names, colourBy])].filter(Boolean).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      <span className="spacer" />
      <div className="chips" role="group" aria-label="Show">
        <LayerButton layer="skin" />
        <LayerButton layer="colliders" />
        <LayerButton layer="grid" />
        <LayerButton layer="handles" />
      </div>
      <div className="chips" role="group" aria-label="Solver overlays">
        {OVERLAYS.map((layer) => (
          <LayerButton key={layer} layer={layer} disabled={solvers.length === 0} />
        ))}
      </div>
    </div>
  );
}
