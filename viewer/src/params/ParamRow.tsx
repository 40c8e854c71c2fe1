import { Diamond, RotateCcw, Spline, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { isObject, type Json } from "../graph/json";
import { labelOf, type Param } from "../graph/operators";
import {
  defaultOf,
  INTERPOLATIONS,
  putKey,
  readKeys,
  tidy,
  unitOf,
  valueAt,
  withKeys,
} from "../graph/params";
import type { Key, Keyed } from "../graph/params";
import { goTo } from "../session/controls";
import { get, useStore } from "../session/store";
import { IconButton } from "../shell/IconButton";
import { NumberField } from "./NumberField";
import { ValueEditor } from "./ValueEditor";

export interface RowProps {
  param: Param;
  /** As the graph has it. */
  written: Json | undefined;
  onChange: (value: Json | undefined) => void;
}

/** Between keys, rounded to what the fields show, since it may become a key itself. */
function valueToEdit(param: Param, keyed: Keyed, frame: number): Json {
  const value = valueAt(param, keyed, frame);
  const round = (number: Json) =>
    typeof number === "number" && param.type !== "int" ? tidy(number, 6) : number;
  if (keyed.keys.some(([, held]) => held === value)) return value;
  return Array.isArray(value) ? value.map(round) : round(value);
}

function KeyList({ param, written, onChange, keyed }: RowProps & { keyed: Keyed }) {
  const { keys, interpolation } = keyed;
  const label = labelOf(param);
  const others = (frame: number) => keys.filter(([at]) => at !== frame);
  const retime = ([frame, value]: Key, to: number) => {
    if (others(frame).every(([at]) => at !== to))
      onChange(withKeys(written, putKey(others(frame), to, value)));
  };
  const setInterpolation = (rule: string) =>
    onChange({ ...(isObject(written) ? written : {}), interpolation: rule });
  return (
    <div className="keys">
      {keys.map(([frame, value], index) => (
        <div key={index} className="fields">
          <IconButton icon={Diamond} label={`Go to frame ${frame}`} onClick={() => goTo(frame)} />
          <NumberField
            label={`${label} key ${index + 1} frame`}
            value={frame}
            whole
            onChange={(to) => retime([frame, value], to)}
          />
          <ValueEditor
            {...{ param, value }}
            label={`${label} key ${index + 1}`}
            onChange={(next) => onChange(withKeys(written, putKey(keys, frame, next ?? value)))}
          />
          <IconButton
            icon={X}
            label={`Remove the key at frame ${frame}`}
            onClick={() => onChange(keys.length > 1 ? withKeys(written, others(frame)) : value)}
          />
        </div>
      ))}
      {param.type !== "bool" && (
        <select
          aria-label={`${label} interpolation`}
          value={interpolation}
          onChange={({ target }) => setInterpolation(target.value)}
        >
          {INTERPOLATIONS.map((rule) => (
            <option key={rule}>{rule}</option>
          ))}
        </select>
      )}
    </div>
  );
}

/** `maps` are the rows of the ramp and channel that multiply the parameter, folded until wanted. */
export function ParamRow(
  props: RowProps & { maps?: ReactNode; mapped?: boolean; caption?: string },
) {
  const { param, written, onChange, maps, mapped = false } = props;
  const scene = useStore((state) => state.scene);
  const keyed = readKeys(param, written);
  // Only keyed rows follow the clock, so playing does not redraw the whole panel.
  const frame = useStore((state) => (keyed ? state.frame : 0));
  const [mapsOpen, setMapsOpen] = useState(mapped);
  const label = labelOf(param);
  const unit = unitOf(param, scene);
  const value = keyed ? valueToEdit(param, keyed, frame) : (written ?? defaultOf(param, scene));
  const onKey = keyed?.keys.some(([at]) => at === frame) ?? false;

  const setKey = (next: Json) =>
    onChange(withKeys(written, putKey(keyed?.keys ?? [], get().frame, next)));
  // Where keys animate nothing, a new value replaces them instead of adding another.
  const setValue = (next: Json | undefined) =>
    keyed && param.keyable ? setKey(next ?? value) : onChange(next);
  function toggleKey(): void {
    const others = keyed?.keys.filter(([at]) => at !== frame) ?? [];
    if (onKey) onChange(others.length ? withKeys(written, others) : value);
    else setKey(value);
  }

  return (
    <>
      <div
        className={`row of-${param.type} ${written === undefined ? "" : "set"} ${keyed ? "keyed" : ""}`}
        data-param={param.name}
      >
        <span className="label" title={`${label}${unit && ` (${unit})`}`}>
          {props.caption ?? label}
        </span>
        <div className="fields">
          <ValueEditor {...{ param, label, value, unit }} onChange={setValue} />
        </div>
        <div className="actions">
          {maps && (
            <IconButton
              icon={Spline}
              label={`Vary ${label} along the strand or by an attribute`}
              className={mapped ? "maps used" : "maps"}
              pressed={mapsOpen}
              onClick={() => setMapsOpen(!mapsOpen)}
            />
          )}
          {param.keyable && (
            <IconButton
              icon={Diamond}
              label={`Key ${label}`}
              className="key"
              pressed={onKey}
              disabled={value === null}
              onClick={toggleKey}
            />
          )}
          <IconButton
            icon={RotateCcw}
            label={`Reset ${label}`}
            className="reset"
            disabled={written === undefined}
            onClick={() => onChange(undefined)}
          />
        </div>
        {keyed && <KeyList {...props} keyed={keyed} />}
      </div>
      {mapsOpen && <div className="maps-rows">{maps}</div>}
    </>
  );
}
