import { ArrowUpFromDot, Crosshair, Diamond, Equal, Lock, RotateCcw, Spline } from "lucide-react";
import { useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { expressionOf, fromParts, partsOf, type Parts } from "../graph/forms";
import type { Json } from "../graph/json";
import { labelOf, type Param } from "../graph/operators";
import { defaultOf, isAmount, putKey, readKeys, tidy, unitOf } from "../graph/params";
import { valueAt, withKeys, type Keyed } from "../graph/params";
import { declaredSettings } from "../graph/settings";
import { faultOf } from "../session/problems";
import { get, set, useStore } from "../session/store";
import { hasJustCommitted } from "../shell/focus";
import { IconButton } from "../shell/IconButton";
import { ExpressionField } from "./ExpressionField";
import { openingFor, plainInstead, typedAmount, type Opening } from "./expressions";
import { KeyList } from "./KeyList";
import { ValueEditor } from "./ValueEditor";

export interface RowProps {
  param: Param;
  /** As the graph has it. */
  written: Json | undefined;
  /** As `--set` has it. */
  override: Json | undefined;
  /** As the preset has it, for a node inside an instance. */
  inherited?: Json | undefined;
  /** The graph's value is one of an instance's `overrides`. */
  amends?: boolean;
  /** The node that its errors are of, or null for the graph's settings. Scene rows have none. */
  owner?: string | null;
  browses?: boolean;
  onChange: (value: Json | undefined) => void;
  onPromote?: (() => void) | undefined;
  picking?: { isOn: boolean; toggle: () => void } | undefined;
}

interface Props extends RowProps {
  /** The rows of the sibling parameters that multiply it, folded until wanted. */
  maps?: { rows: ReactNode; types: string[]; isUsed: boolean } | undefined;
  caption?: string;
  /** In place of the button that promotes it. */
  extra?: ReactNode;
}

export const CAPTIONS = { ramp: "Along the strand", channel: "By attribute" };
const LEVEL_RAMP = [0, 1].map((u) => [u, 1]);

/** Between keys, rounded to what the fields show, since it may become a key itself. */
function valueToEdit(param: Param, keyed: Keyed, frame: number): Json {
  const value = valueAt(param, keyed, frame);
  const round = (number: Json) =>
    typeof number === "number" && param.type !== "int" ? tidy(number, 6) : number;
  if (keyed.keys.some(([, held]) => held === value)) return value;
  return Array.isArray(value) ? value.map(round) : round(value);
}

/** The maps that are written inside the value, unless sibling parameters do the same. */
function ownMaps(param: Param, parts: Parts, siblings: string[]) {
  const kinds = [
    { part: "curve", type: "ramp", isTaken: param.ramped, usual: LEVEL_RAMP },
    { part: "channel", type: "channel", isTaken: param.mapped, usual: null },
  ] as const;
  return kinds
    .filter(({ part, type, isTaken }) => parts[part] ?? (isTaken && !siblings.includes(type)))
    .map(({ part, type, usual }) => {
      const label = `${labelOf(param)} ${siblings.includes(type) ? "own " : ""}${part}`;
      return { part, type, map: { name: param.name, label, type, default: usual } };
    });
}

function useHint(param: Param): string {
  const root = useStore((state) => state.graph.root);
  const settings = [...declaredSettings(root).keys()].map((name) => `$${name}`);
  const attributes = param.mapped || param.expression ? ["P", "id", "u", "any attribute"] : [];
  return `Can read ${[...settings, "frame", "time", ...attributes].join(", ")}`;
}

export function ParamRow(props: Props) {
  const { param, override, browses, onChange, maps, owner, picking } = props;
  const locked = override !== undefined;
  const written = locked ? override : props.written;
  const fields = useRef<HTMLDivElement>(null);
  const scene = useStore((state) => state.scene);
  const usual = defaultOf(param, scene);
  const whole = (written === undefined ? props.inherited : written) ?? usual;
  const parts = isAmount(param) ? partsOf(whole) : { value: whole };
  const amount = parts.value ?? null;
  const keyed = readKeys(param, amount);
  // Only keyed rows follow the clock, so playing does not redraw the whole panel.
  const frame = useStore((state) => (keyed ? state.frame : 0));
  const fault = useStore((state) => faultOf(state, owner, param.name));
  const hint = useHint(param);
  const own = ownMaps(param, parts, maps?.types ?? []);
  const isMapped = Boolean(maps?.isUsed) || (parts.channel ?? parts.curve) !== undefined;
  const [mapsOpen, setMapsOpen] = useState(isMapped);
  const [opening, setOpening] = useState<Opening>();
  const label = labelOf(param);
  const unit = unitOf(param, scene);
  const value = keyed ? valueToEdit(param, keyed, frame) : amount;
  const onKey = keyed?.keys.some(([at]) => at === frame) ?? false;
  const formula = param.type === "json" ? undefined : expressionOf(amount);
  const code = param.expression ? (typeof amount === "string" ? amount : "") : undefined;
  const text = opening?.text ?? formula ?? code;
  const canCompute = isAmount(param) && owner !== undefined;

  const fallback = partsOf(props.inherited ?? usual).value ?? undefined;
  const setParts = (change: Parts) => onChange(fromParts({ ...parts, ...change }, fallback));
  const setAmount = (next: Json | undefined) => setParts({ value: next });
  const setKey = (next: Json) =>
    setAmount(withKeys(keyed && amount, putKey(keyed?.keys ?? [], get().frame, next)));
  // Where keys animate nothing, a new value replaces them instead of adding another.
  const setValue = (next: Json | undefined) =>
    keyed && param.keyable && expressionOf(next) === undefined
      ? setKey(next ?? value)
      : setAmount(next);
  // A value belongs to the frame at which it was typed.
  const stopClock = () => keyed && set({ playing: false });
  function toggleKey(): void {
    const others = keyed?.keys.filter(([at]) => at !== frame) ?? [];
    // Typing a value has just set this key, and the click asks for the same.
    if (onKey && hasJustCommitted(fields.current)) return;
    if (onKey) setAmount(others.length ? withKeys(amount, others) : value);
    else setKey(value);
  }
  function openOnEquals(event: KeyboardEvent): void {
    if (event.key !== "=" || !canCompute || text !== undefined) return;
    event.preventDefault();
    const inputs = [...(fields.current?.querySelectorAll("input") ?? [])];
    setOpening(
      openingFor(
        value,
        inputs.findIndex((input) => input === event.target),
      ),
    );
  }
  function takeText(typed: string): void {
    if (formula === undefined && code !== undefined) onChange(typed || undefined);
    else if (typed !== formula) setAmount(typedAmount(param, typed, opening !== undefined));
  }
  function toggleExpression(): void {
    if (formula === undefined) setOpening(openingFor(value, -1));
    else setAmount(plainInstead(param, [typedAmount(param, formula, false), fallback, usual]));
  }

  const marks = {
    set: written !== undefined,
    overridden: props.amends && written !== undefined,
    keyed,
  };
  const classes = Object.entries(marks).flatMap(([name, on]) => (on ? name : []));
  return (
    <>
      <fieldset
        disabled={locked}
        title={locked ? "Set by --set when the server was started" : undefined}
        className={`row of-${text === undefined ? param.type : "expression"} ${classes.join(" ")}`}
        data-param={param.name}
      >
        <span className="label" title={`${label}${unit && ` (${unit})`}`}>
          {props.caption ?? label}
          {text !== undefined && unit && <small> {unit}</small>}
        </span>
        <div className="fields" ref={fields} onInput={stopClock} onKeyDown={openOnEquals}>
          {text === undefined ? (
            <ValueEditor
              {...{ param, label, value, unit, browses, canCompute }}
              onChange={setValue}
            />
          ) : (
            <ExpressionField
              {...{ label, text, fault, hint }}
              opening={opening?.selected}
              onCommit={takeText}
              onLeave={() => setOpening(undefined)}
            />
          )}
        </div>
        <div className="actions">
          {locked && <Lock size={12} role="img" aria-label={`${label} is locked`} />}
          {picking && !locked && (
            <IconButton
              icon={Crosshair}
              label={`Pick ${label} on the mesh`}
              className="maps"
              pressed={picking.isOn}
              onClick={picking.toggle}
            />
          )}
          {(maps ?? own.length > 0) && (
            <IconButton
              icon={Spline}
              label={`Vary ${label} along the strand or by an attribute`}
              className={isMapped ? "maps used" : "maps"}
              pressed={mapsOpen}
              onClick={() => setMapsOpen(!mapsOpen)}
            />
          )}
          {param.keyable && !locked && text === undefined && (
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
        <div className="extras">
          {(canCompute || formula !== undefined) && !locked && (
            <IconButton
              icon={Equal}
              label={formula === undefined ? `Compute ${label}` : `End the expression of ${label}`}
              shortcut={formula === undefined ? "=" : undefined}
              pressed={formula !== undefined}
              onClick={toggleExpression}
            />
          )}
          {props.onPromote && !locked && (
            <IconButton
              icon={ArrowUpFromDot}
              label={`Promote ${label} to a setting`}
              onClick={props.onPromote}
            />
          )}
          {props.extra}
        </div>
        {keyed && !opening && (
          <KeyList {...{ param, keyed }} written={amount} onChange={setAmount} />
        )}
      </fieldset>
      {mapsOpen && (
        <div className="maps-rows">
          {maps?.rows}
          {own.map(({ part, type, map }) => (
            <ParamRow
              key={part}
              param={map}
              caption={CAPTIONS[type]}
              written={parts[part]}
              override={locked ? (parts[part] ?? null) : undefined}
              onChange={(next) => setParts({ [part]: next })}
            />
          ))}
        </div>
      )}
    </>
  );
}
