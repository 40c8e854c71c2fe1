import type { KeyboardEvent, PointerEvent as ReactPointerEvent } from "react";
import { tidy } from "../graph/params";
import { notify } from "../session/store";
import { drag } from "../shell/drag";
import { useTyping } from "./typing";

interface Props {
  label: string;
  /** Undefined when unset. */
  value: number | undefined;
  onChange: (value: number) => void;
  /** Called when the field is emptied. */
  onClear?: () => void;
  /** Called with what follows a leading "=". */
  onFormula?: ((text: string) => void) | undefined;
  whole?: boolean;
  /** A range small enough to drag across, shown as a bar. */
  span?: [number, number];
  /** How far a drag of 100 pixels goes without a span. */
  scale?: number;
  unit?: string;
}

const DRAG_THRESHOLD = 3;

function dragged({ value = 0, span, whole, scale = 1 }: Props, pixels: number): number {
  const rate = span ? (span[1] - span[0]) / 160 : scale / 100;
  const perPixel = whole ? Math.max(rate, 0.1) : rate;
  const step = Math.max(10 ** Math.floor(Math.log10(perPixel * 2)), whole ? 1 : 0);
  return tidy(Math.round((value + pixels * perPixel) / step) * step);
}

/** Click to type a number; drag sideways to change it, with Shift for finer steps. */
export function NumberField(props: Props) {
  const { label, value, onChange, onClear, onFormula, span, unit } = props;
  const shown = value === undefined ? "" : String(tidy(value, Number.isInteger(value) ? 12 : 6));
  const { field, drop } = useTyping(shown, take);

  function onPointerDown(start: ReactPointerEvent<HTMLInputElement>): void {
    const input = start.currentTarget;
    if (document.activeElement === input || input.matches(":disabled")) return;
    start.preventDefault();
    let [pixels, last, moved] = [0, start.clientX, false];
    const move = ({ clientX, shiftKey }: PointerEvent) => {
      moved ||= Math.abs(clientX - start.clientX) > DRAG_THRESHOLD;
      if (!moved) return;
      pixels += (clientX - last) * (shiftKey ? 0.1 : 1);
      last = clientX;
      onChange(dragged(props, pixels));
    };
    drag(start, move, (cancelled) => {
      if (!moved && !cancelled) input.focus();
    });
  }

  function take(typed: string): void {
    if (typed.trim() === "") onClear?.();
    else if (onFormula && /^\s*=\s*\S/.test(typed)) onFormula(typed.replace(/^\s*=\s*/, ""));
    else if (Number.isFinite(Number(typed))) onChange(Number(typed));
    else
      notify(
        "warning",
        `${label} needs a number, not "${typed}"${onFormula ? ". An expression starts with =" : ""}`,
      );
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    const nudge = { ArrowUp: 10, ArrowDown: -10 }[event.key];
    field.onKeyDown(event);
    if (!nudge) return;
    const typed = field.value === shown ? NaN : parseFloat(field.value);
    drop();
    onChange(dragged({ ...props, value: Number.isFinite(typed) ? typed : value }, nudge));
  }

  const filled = span && value !== undefined ? (value - span[0]) / (span[1] - span[0]) : 0;
  return (
    <span className="number" style={{ backgroundSize: `${100 * filled}% 100%` }}>
      <input
        aria-label={label}
        inputMode="decimal"
        placeholder="unset"
        {...field}
        onFocus={({ target }) => target.select()}
        {...{ onPointerDown, onKeyDown }}
      />
      {unit && <small>{unit}</small>}
    </span>
  );
}
