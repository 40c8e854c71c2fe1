import { Trash2 } from "lucide-react";
import { useState, type KeyboardEvent, type PointerEvent as ReactPointerEvent } from "react";
import type { Json } from "../graph/json";
import type { Param } from "../graph/operators";
import { constrain, sortedPairs } from "../graph/params";
import { clamp } from "../session/controls";
import { drag } from "../shell/drag";
import { IconButton } from "../shell/IconButton";
import { NumberField } from "./NumberField";

type Knot = [u: number, value: number];
type Extent = [low: number, high: number];

interface Props {
  param: Param;
  label: string;
  value: Json;
  onChange: (value: Json) => void;
}

/** Room above and below, so that a knot can be dragged further. */
function extentOf(knots: Knot[]): Extent {
  const values = knots.map(([, value]) => value);
  return [Math.min(0, ...values) * 1.25, Math.max(1, ...values) * 1.25];
}

/** Click to add a knot, drag to move one, double-click to remove it. */
export function RampEditor({ param, label, value, onChange }: Props) {
  const knots = sortedPairs(value).map(([u, y]): Knot => [u, Number(y) || 0]);
  const [chosen, setChosen] = useState(0);
  const [heldExtent, holdExtent] = useState<Extent>();
  const [low, high] = heldExtent ?? extentOf(knots);
  const top = (y: number) => (100 * (high - y)) / (high - low);
  const current = knots[chosen];

  /** A knot stays between its neighbours. */
  function move(all: Knot[], index: number, [u, y]: Knot): void {
    const between = clamp(u, [all[index - 1]?.[0] ?? 0, all[index + 1]?.[0] ?? 1]);
    onChange(all.map((knot, at) => (at === index ? [between, constrain(param, y)] : knot)));
  }

  function grab(start: ReactPointerEvent, existing?: number): void {
    const box = start.currentTarget.closest(".plot")?.getBoundingClientRect();
    if (!box || start.button !== 0) return;
    const round = (number: number) => Math.round(number * 100) / 100;
    const knotAt = ({ clientX, clientY }: { clientX: number; clientY: number }): Knot => [
      round((clientX - box.left) / box.width),
      round(Math.max(low, high - ((clientY - box.top) / box.height) * (high - low))),
    ];
    const added = knotAt(start);
    const index = existing ?? knots.filter(([u]) => u <= added[0]).length;
    const all =
      existing === undefined ? [...knots.slice(0, index), added, ...knots.slice(index)] : knots;
    start.stopPropagation();
    setChosen(index);
    holdExtent([low, high]);
    drag(
      start,
      (event) => move(all, index, knotAt(event)),
      () => holdExtent(undefined),
    );
    if (existing === undefined) move(all, index, added);
  }

  function remove(index: number): void {
    if (knots.length > 1) onChange(knots.filter((_, at) => at !== index));
    setChosen(Math.max(index - 1, 0));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const along = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (along) setChosen(clamp(chosen + along, [0, knots.length - 1]));
    else if (event.key === "Delete" || event.key === "Backspace") remove(chosen);
    else return;
    event.preventDefault();
  }

  const ends: Knot[] = [[0, knots[0]?.[1] ?? 0], ...knots, [1, knots.at(-1)?.[1] ?? 0]];
  const line = ends.map(([u, y]) => `${100 * u},${top(y)}`).join(" ");
  return (
    <div className="ramp">
      <div
        className="plot"
        role="group"
        aria-label={label}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onPointerDown={(event) => grab(event)}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none">
          <polygon points={`0,${top(0)} ${line} 100,${top(0)}`} />
          <line x2={100} y1={top(1)} y2={top(1)} />
          <polyline points={line} />
        </svg>
        <small>root</small>
        <small>tip</small>
        {knots.map(([u, y], index) => (
          <i
            key={index}
            className={index === chosen ? "chosen" : ""}
            style={{ left: `${100 * u}%`, top: `${top(y)}%` }}
            onPointerDown={(event) => grab(event, index)}
            onDoubleClick={() => remove(index)}
          />
        ))}
      </div>
      {current && (
        <div className="fields">
          <NumberField
            label={`${label} knot position`}
            unit="u"
            span={[0, 1]}
            value={current[0]}
            onChange={(u) => move(knots, chosen, [u, current[1]])}
          />
          <NumberField
            label={`${label} knot value`}
            value={current[1]}
            onChange={(y) => move(knots, chosen, [current[0], y])}
          />
          <IconButton
            icon={Trash2}
            label="Remove the knot"
            disabled={knots.length < 2}
            onClick={() => remove(chosen)}
          />
        </div>
      )}
    </div>
  );
}
