import { setScene } from "../graph/edits";
import { member } from "../graph/json";
import type { Param } from "../graph/operators";
import { overrideOf, UNITS_PER_CM } from "../graph/params";
import { clamp, select } from "../session/controls";
import { apply } from "../session/document";
import { enter } from "../session/presets";
import { problemsOf } from "../session/problems";
import { get, notify, useStore } from "../session/store";
import { ParamRow } from "./ParamRow";
import { SettingsPanel } from "./SettingsPanel";

const FRAME_LIMIT = 1e6;

export const SCENE_PARAMS: Param[] = [
  {
    name: "fps",
    label: "Frame rate",
    type: "float",
    default: 24,
    min: 0.001,
    max: 1e6,
    unit: "fps",
    help: "Frames in a second.",
  },
  {
    name: "units",
    type: "enum",
    default: "cm",
    choices: Object.keys(UNITS_PER_CM),
    help: "The unit of every length in the graph. Defaults are converted; values that are set are not.",
  },
  {
    name: "up",
    label: "Up axis",
    type: "enum",
    default: "y",
    choices: ["y", "z"],
    help: "The axis that points up.",
  },
  {
    name: "density",
    type: "float",
    default: 1,
    min: 0,
    help: "Multiplies every scatter that does not lock its density.",
  },
  {
    name: "rest_frame",
    type: "float",
    default: null,
    help: "Where operators bind. Unset, the first frame.",
  },
];

/** Sets the scene's first (0) or last (1) frame, pushing the other along if it must. */
export function setFrames(end: 0 | 1, wanted: number): void {
  if (overrideOf(get().overrides, "scene", "frames") !== undefined) {
    notify("warning", "The frames were set by --set when the server was started");
    return;
  }
  const frame = clamp(wanted, [-FRAME_LIMIT, FRAME_LIMIT]);
  const [first, last] = get().scene.frames;
  apply(setScene("frames", end ? [Math.min(first, frame), frame] : [frame, Math.max(last, frame)]));
}

function reveal(node: string | null): void {
  enter(undefined);
  select(node === null ? [] : [node]);
}

export function ScenePanel() {
  const scene = useStore((state) => state.graph.scene);
  const problems = useStore(problemsOf);
  const overrides = useStore((state) => state.overrides);
  return (
    <>
      <div className="heading">
        <h2>Scene</h2>
        <p>Select a node to see it and its parameters.</p>
      </div>
      <div className="rows">
        {SCENE_PARAMS.map((param) => (
          <ParamRow
            key={param.name}
            param={param}
            written={member(scene, param.name)}
            override={overrideOf(overrides, "scene", param.name)}
            onChange={(value) => apply(setScene(param.name, value))}
          />
        ))}
      </div>
      <SettingsPanel />
      {problems.map(({ node, message }, index) => (
        <p key={index} className="problem" onClick={() => reveal(node)}>
          {node !== null && <b>{node}: </b>}
          {message}
        </p>
      ))}
    </>
  );
}
