import { useState, type SyntheticEvent } from "react";
import { useShallow } from "zustand/react/shallow";
import { print } from "../graph/json";
import type { Param } from "../graph/operators";
import { defaultOf, unitOf } from "../graph/params";
import { declaredSettings, settingParam } from "../graph/settings";
import { panelOf } from "../session/document";
import { useStore } from "../session/store";
import { Prose } from "../shell/Prose";
import { channelNames } from "../viewport/attributes";
import { NodePanel } from "./NodePanel";
import { SCENE_PARAMS, ScenePanel } from "./ScenePanel";
import { ATTRIBUTE_LIST } from "./ValueEditor";

/** A limit that nobody meets is not worth mentioning. */
const VAST = 1e6;

function Help({ param }: { param: Param | undefined }) {
  const scene = useStore((state) => state.scene);
  if (!param)
    return <footer>Drag a number to change it. Point at a parameter for its help.</footer>;
  const facts = [
    param.default !== null &&
      `default ${print(defaultOf(param, scene))} ${unitOf(param, scene)}`.trim(),
    param.min !== undefined && `${param.above_min ? "above" : "from"} ${param.min}`,
    param.max !== undefined && param.max < VAST && `up to ${param.max}`,
  ];
  return (
    <footer aria-label="Help">
      <code>{param.name}</code> <small>{facts.filter(Boolean).join(", ")}</small>
      <Prose text={param.help} />
    </footer>
  );
}

function Attributes() {
  const names = useStore(useShallow(channelNames));
  return (
    <datalist id={ATTRIBUTE_LIST}>
      {names.map((name) => (
        <option key={name} value={name} />
      ))}
    </datalist>
  );
}

export function Inspector() {
  const node = useStore(({ level, selection }) => level.nodes.get(selection.at(-1) ?? ""));
  const root = useStore((state) => state.graph.root);
  const panel = useStore((state) => node && panelOf(state, node.name));
  const [pointedAt, setPointedAt] = useState<string>();
  const point = ({ target }: SyntheticEvent) => {
    const row = target instanceof Element ? target.closest<HTMLElement>("[data-param]") : null;
    if (row) setPointedAt(row.dataset.param);
  };
  const settings = [...declaredSettings(root)].map((entry) => settingParam(...entry));
  const params = node ? node.op?.params : [...settings, ...SCENE_PARAMS];
  return (
    <aside className="inspector" aria-label="Parameters" onPointerOver={point} onFocus={point}>
      <div className="panel" key={panel}>
        {node && !node.isInput ? <NodePanel node={node} /> : <ScenePanel />}
      </div>
      <Help param={params?.find(({ name }) => name === pointedAt)} />
      <Attributes />
    </aside>
  );
}
