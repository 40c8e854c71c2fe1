import { Diamond, Lock, RotateCcw, Spline } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import type { Json } from "../graph/json";
import { labelOf, type Param } from "../graph/operators";
import { defaultOf, putKey, readKeys, tidy, unitOf, valueAt, withKeys } from "../graph/params";
import { expressionOf, type Keyed } from "../graph/params";
import { get, set, useStore } from "../session/store";
import { hasJustCommitted } from "../shell/focus";
import { IconButton } from "../shell/IconButton";
import { KeyList } from "./KeyList";
import { ValueEditor } from "./ValueEditor";

export interface RowProps {
  param: Param;
  /** As the graph has it. */
  written: Json | undefined;
  /** As `--set` has it. */
  override: Json | undefined;
  browses?: boolean;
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

/** `maps` are the rows of the ramp and channel that multiply the parameter, folded until wanted. */
export function ParamRow(
  props: RowProps & { maps?: ReactNode; mapped?: boolean; caption?: string },
) {
  const { param, override, browses, onChange, maps, mapped = false } = props;
  const locked = override !== undefined;
  const written = locked ? override : props.written;
  const fields = useRef<HTMLDivElement>(null);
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
  // A value belongs to the frame at which it was typed.
  const stopClock = () => keyed && set({ playing: false });
  function toggleKey(): void {
    const others = keyed?.keys.filter(([at]) => at !== frame) ?? [];
    // Typing a value has just set this key, and the click asks for the same.
    if (onKey && hasJustCommitted(fields.current)) return;
    if (onKey) onChange(others.length ? withKeys(written, others) : value);
    else setKey(value);
  }

  return (
    <>
      <fieldset
        disabled={locked}
        title={locked ? "Set by --set when the server was started" : undefined}
        className={`row of-${param.type} ${written === undefined ? "" : "set"} ${keyed ? "keyed" : ""}`}
        data-param={param.name}
      >
        <span className="label" title={`${label}${unit && ` (${unit})`}`}>
          {props.caption ?? label}
        </span>
        <div className="fields" ref={fields} onInput={stopClock}>
          <ValueEditor {...{ param, label, value, unit, browses }} onChange={setValue} />
        </div>
        <div className="actions">
          {locked && <Lock size={12} role="img" aria-label={`${label} is locked`} />}
          {maps && (
            <IconButton
              icon={Spline}
              label={`Vary ${label} along the strand or by an attribute`}
              className={mapped ? "maps used" : "maps"}
              pressed={mapsOpen}
              onClick={() => setMapsOpen(!mapsOpen)}
            />
          )}
          {param.keyable && !locked && expressionOf(value) === undefined && (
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
        {keyed && <KeyList {...{ param, written, keyed, onChange }} />}
      </fieldset>
      {mapsOpen && <div className="maps-rows">{maps}</div>}
    </>
  );
}
