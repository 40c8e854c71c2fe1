import { ChevronRight } from "lucide-react";
import { Fragment } from "react";
import { enter, pathTo } from "../session/presets";
import { useStore } from "../session/store";

/** The way from the graph to the instance that has been entered. */
export function Breadcrumb() {
  const file = useStore((state) => state.file);
  const inside = useStore((state) => state.inside);
  const levels = useStore((state) => state.levels);
  const nodes = useStore((state) => state.whole.nodes);
  if (inside === undefined) return null;
  return (
    <nav className="breadcrumb" aria-label="Entered presets">
      <button onClick={() => enter(undefined)}>{file}</button>
      {pathTo(levels, inside).map((name) => (
        <Fragment key={name}>
          <ChevronRight size={12} />
          <button aria-current={name === inside} onClick={() => enter(name)}>
            {nodes.get(name)?.label ?? name}
          </button>
        </Fragment>
      ))}
      <small>{nodes.get(inside)?.opName}: edits here are overrides</small>
    </nav>
  );
}
