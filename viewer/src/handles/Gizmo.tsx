// One handle, drawn over the picture in SVG: it stays sharp, and costs the renderer nothing.
import type { PointerEvent as ReactPointerEvent, ReactNode } from "react";
import { Vector3, type Vector2 } from "three";
import { labelOf } from "../graph/operators";
import type { Lens } from "../viewport/lens";
import type { Handle } from "./kinds";
import { aiming, AXES, gimbalAxes, moving, REACH, scaling } from "./motions";
import { sliding, turnedAxes, turning, type Motion } from "./motions";

export interface GizmoProps {
  lens: Lens;
  handle: Handle;
  /** Half the width of a plane. */
  extent: number;
  under: (pixel: Vector2) => Vector3 | undefined;
  onGrab: (event: ReactPointerEvent, begin: (start: Vector2) => Motion) => void;
}

const AXIS_NAMES = ["x", "y", "z"];
/** A direction reaches past the arms of the point that it starts at. */
const ARROW_REACH = 1.7 * REACH;

/** The parts that are behind the camera are left out. */
export function outline(lens: Lens, points: Vector3[]): string {
  const seen = points
    .filter((point) => lens.depthOf(point) > 0)
    .map((point) => lens.pixelOf(point));
  return seen.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
}

/** Around `normal`, and closed. Four corners make a square whose sides follow the scene's axes. */
export function circle(at: Vector3, normal: Vector3, radius: number, corners: number): Vector3[] {
  const pole = normal.clone().normalize();
  const other = Math.abs(pole.y) > 0.9 ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0);
  const spoke = other.cross(pole).setLength(radius);
  return Array.from({ length: corners + 1 }, (_, corner) =>
    spoke
      .clone()
      .applyAxisAngle(pole, (2 * Math.PI * (corner + 0.5)) / corners)
      .add(at),
  );
}

interface GripProps extends GizmoProps {
  axis?: number;
  begin: (start: Vector2) => Motion;
  children: ReactNode;
}

function Grip({ handle, onGrab, axis, begin, children }: GripProps) {
  const name = AXIS_NAMES[axis ?? -1];
  const label = `Handle of ${labelOf(handle.param)}${name ? ` along ${name}` : ""}`;
  return (
    <g
      className={`grip ${name ?? ""}`}
      aria-label={label}
      onPointerDown={(event) => onGrab(event, begin)}
    >
      {children}
    </g>
  );
}

function Line({ from, to }: { from: Vector2; to: Vector2 }) {
  return <line x1={from.x} y1={from.y} x2={to.x} y2={to.y} />;
}

function Head({ from, to, isBox }: { from: Vector2; to: Vector2; isBox: boolean }) {
  const degrees = (to.clone().sub(from).angle() * 180) / Math.PI;
  const shape = isBox ? "-4,-4 4,-4 4,4 -4,4" : "-7,-4.5 6,0 -7,4.5";
  return <polygon points={shape} transform={`translate(${to.x} ${to.y}) rotate(${degrees})`} />;
}

function Arms(props: GizmoProps) {
  const { lens, handle, under } = props;
  const isScale = handle.kind === "scale";
  const [middle, size] = [lens.pixelOf(handle.at), lens.pixelSizeAt(handle.at)];
  const arms = (isScale ? turnedAxes(handle.turn) : AXES).map((line, axis) => {
    const [from, to] = [0.2, 1].map((share) =>
      lens.pixelOf(
        line
          .clone()
          .multiplyScalar(share * REACH * size)
          .add(handle.at),
      ),
    ) as [Vector2, Vector2];
    const begin = (start: Vector2) => (isScale ? scaling : sliding)(lens, handle, start, axis);
    // One that points at the camera could not be dragged along.
    return to.distanceTo(middle) < 0.25 * REACH ? null : (
      <Grip key={axis} {...props} {...{ axis, begin }}>
        <g className="wide">
          <Line {...{ from, to }} />
        </g>
        <Line {...{ from, to }} />
        <Head {...{ from, to }} isBox={isScale} />
      </Grip>
    );
  });
  const begin = (start: Vector2) =>
    isScale ? scaling(lens, handle, start) : moving(lens, handle, start, under);
  return (
    <>
      {arms}
      <Grip {...props} begin={begin}>
        <circle cx={middle.x} cy={middle.y} r={6} />
      </Grip>
      <text x={middle.x - 11} y={middle.y - 9} textAnchor="end">
        {labelOf(handle.param)}
      </text>
    </>
  );
}

function Rings(props: GizmoProps) {
  const { lens, handle } = props;
  const radius = REACH * lens.pixelSizeAt(handle.at);
  return gimbalAxes(handle.value).map((pole, axis) => {
    const points = outline(lens, circle(handle.at, pole, radius, 64));
    return (
      <Grip key={axis} {...props} axis={axis} begin={(start) => turning(lens, handle, start, axis)}>
        <polyline className="wide" points={points} />
        <polyline points={points} />
      </Grip>
    );
  });
}

function Arrow(props: GizmoProps) {
  const { lens, handle } = props;
  const { at, value } = handle;
  const tip = value
    .clone()
    .setLength(ARROW_REACH * lens.pixelSizeAt(at))
    .add(at);
  const [from, to] = [lens.pixelOf(at), lens.pixelOf(tip)];
  return (
    <>
      <Line {...{ from, to }} />
      <Grip {...props} begin={(start) => aiming(lens, handle, start, ARROW_REACH)}>
        <circle className="halo" cx={to.x} cy={to.y} r={11} />
        <Head {...{ from, to }} isBox={false} />
      </Grip>
      <text x={to.x + 15} y={to.y + 4}>
        {labelOf(handle.param)}
      </text>
    </>
  );
}

/** What cannot be grabbed. It lies under all that can. */
export function Guide({ lens, handle, extent }: GizmoProps) {
  const { kind, at, value, partner } = handle;
  if (partner) return <polyline className="link" points={outline(lens, [partner, at])} />;
  if (kind !== "plane") return null;
  return (
    <polygon className="plane" points={outline(lens, circle(at, value, Math.SQRT2 * extent, 4))} />
  );
}

export function Gizmo(props: GizmoProps) {
  const Shape = { point: Arms, scale: Arms, rotation: Rings, direction: Arrow, plane: Arrow }[
    props.handle.kind
  ];
  return <Shape {...props} />;
}
