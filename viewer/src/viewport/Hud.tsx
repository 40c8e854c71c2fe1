// What is written over the picture.
import { Pin } from "lucide-react";
import { Vector3, type Quaternion } from "three";
import { useShallow } from "zustand/react/shallow";
import { upstream } from "../graph/model";
import { drawnAs } from "../session/cast";
import { findArray } from "../session/protocol";
import { errorsOf, problemsOf } from "../session/problems";
import { useStore, type State } from "../session/store";
import { formatSeconds } from "../shell/format";
import { RAMP, type Legend } from "./paint";

const NOUNS: Record<string, string> = { curves: "strands", roots: "roots", mesh: "faces" };

function counts({ shown, graph }: State): string[] {
  const values = shown?.picture.values.filter(({ output }) => shown.cast.subjects.includes(output));
  return (values ?? []).map((value) => {
    const kind = drawnAs(graph, value.type) ?? "";
    const offsets = findArray(value, "offsets");
    const count = offsets ? offsets.count - 1 : (findArray(value, "P")?.count ?? 0);
    const of =
      kind !== "mesh" && count < value.total ? ` of ${value.total.toLocaleString("en")}` : "";
    return `${count.toLocaleString("en")}${of} ${NOUNS[kind] ?? value.type}`;
  });
}

export function Readout({ remarks }: { remarks: string[] }) {
  const waits = useStore((state) => state.busy && state.run.state === "running");
  const viewed = useStore((state) => state.viewed);
  const pinned = useStore((state) => state.pinned);
  const picture = useStore((state) => state.shown?.picture);
  const lines = useStore(useShallow(counts));
  const rate = useStore((state) => (state.playing || state.live ? state.picturesPerSecond : 0));
  return (
    <div className="readout">
      <strong>
        {viewed} {pinned && <Pin size={11} aria-label="pinned" />}
        {picture?.live && <span className="live-tag">live</span>}
      </strong>
      <span>{lines.join(", ")}</span>
      {remarks.map((remark) => (
        <span key={remark}>{remark}</span>
      ))}
      {waits && <span>the picture waits for the run</span>}
      {picture && (
        <span>
          frame {picture.frame} in {formatSeconds(picture.seconds)}
          {rate > 0 && `, ${rate.toFixed(1)} fps`}
        </span>
      )}
    </div>
  );
}

export function Legends({ legends }: { legends: Legend[] }) {
  return (
    <div className="legends">
      {legends.map(({ name, low, high }) => (
        <figure key={name} className="legend" aria-label={name}>
          <figcaption>{name}</figcaption>
          <div style={{ background: `linear-gradient(to right, ${RAMP.join()})` }} />
          <span>{Number(low.toPrecision(3))}</span>
          <span>{Number(high.toPrecision(3))}</span>
        </figure>
      ))}
    </div>
  );
}

export function Axes({ turn }: { turn: Quaternion }) {
  return (
    <svg className="axes" viewBox="-32 -32 64 64" aria-hidden>
      {["x", "y", "z"].map((name, axis) => {
        const { x, y } = new Vector3().setComponent(axis, 1).applyQuaternion(turn);
        return (
          <g key={name} className={name}>
            <line x2={18 * x} y2={-18 * y} />
            <text x={25 * x} y={-25 * y}>
              {name}
            </text>
          </g>
        );
      })}
    </svg>
  );
}

/** Why there is no picture. */
function obstacle(state: State): string {
  const { graph, whole, viewed, shown, failure, file } = state;
  if (graph.error) return `${file} cannot be read: ${graph.error}`;
  if (failure) return failure.message;
  if (shown) return "";
  const outermost = whole.nodes.get(viewed ?? "")?.inner?.instance ?? viewed ?? "";
  const blocking = upstream(graph, [outermost]).findLast(({ name }) => errorsOf(state, name));
  return blocking
    ? `${blocking.name}: ${errorsOf(state, blocking.name)}`
    : (problemsOf(state).find(({ node }) => !node)?.message ?? "");
}

export function Obstacle({ fault }: { fault: string | undefined }) {
  const why = useStore(obstacle);
  const text = fault ?? why;
  return text ? (
    <p className="obstacle" role="status">
      {text}
    </p>
  ) : null;
}
